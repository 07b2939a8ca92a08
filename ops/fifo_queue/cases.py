from typing import Any

import numpy as np

from common.core.case import Case
from common.core.data import EVERY_TYPE
from common.core.tensors import Array
from common.describe import OneOf, Op, Tensor, require


def derive(x: Array) -> dict[str, Any]:
    require(x.size)
    return {"row": list(x.shape[1:])}


OP = Op(
    x=Tensor(EVERY_TYPE, rank=(1, 4)),
    op=OneOf("QueueDequeueUpToV2", "QueueDequeueUpTo", "QueueDequeueMany"),
    short=OneOf(False),
    derive=derive,
    outputs=["y", "numbers"],
    picked=[
        dict(op="QueueDequeue"),
        dict(op="QueueDequeueV2"),
        dict(short=True),
        Case("six_parts", {"x": np.eye(3, dtype="float32")}, {"row": [3], "numberings": 5}),
    ],
)
