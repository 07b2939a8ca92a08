from typing import Any

import numpy as np

from common.core.data import EVERY_TYPE
from common.describe import Broadcast, Choice, OneOf, Op, Tensor


def derive(trips: int) -> dict[str, Any]:
    return {"start": np.int32(5), "limit": np.int32(5 + trips)}


OP = Op(
    a=Tensor(EVERY_TYPE, rank=(1, 4)),
    b=Broadcast(options=["same"]),
    trips=Choice(3, 0, 1, 2),
    body=OneOf("shift", "swap", "copy", "grow"),
    op=OneOf("While", "StatelessWhile"),
    derive=derive,
    outputs=["count", "last_a", "last_b"],
    picked=[dict(body="swap"), dict(body="grow")],
    bench=[dict(shape=(32, 512), trips=100)],
)
