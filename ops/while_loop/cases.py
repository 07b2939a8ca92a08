from typing import Any

import numpy as np

from common.core.data import EVERY_TYPE, INDEX_TYPES
from common.core.tensors import Array
from common.describe import Broadcast, Choice, OneOf, Op, Tensor, require

SUMS = ("fibonacci", "mirrored", "butterfly")


def derive(a: Array, b: Array, trips: int, body: str, dtype: str, values: str) -> dict[str, Any]:
    counter = {"start": np.int32(5), "limit": np.int32(5 + trips)}
    if body not in SUMS:
        return counter
    # Their sums must be exact, in f16 too, since the loop is on trial.
    require(dtype in ("float32", "float64", *INDEX_TYPES) and values in ("ordinary", "ties"))
    return counter | {"a": a // 1 % 64, "b": b // 1 % 64}


OP = Op(
    a=Tensor(EVERY_TYPE, rank=(1, 4)),
    b=Broadcast(options=["same"]),
    trips=Choice(3, 0, 1, 2),
    body=OneOf("shift", "swap", "copy", "grow", *SUMS),
    op=OneOf("While", "StatelessWhile"),
    derive=derive,
    outputs=["count", "last_a", "last_b"],
    picked=[*(dict(body=body) for body in ("swap", "grow", *SUMS)), dict(trips=67)],
    nightly=[dict(body="fibonacci", dtype="int32", shape=(), trips=10)],
    bench=[dict(shape=(32, 512), trips=100)],
)
