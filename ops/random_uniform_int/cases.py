from typing import Any

import numpy as np

from common.core.data import INDEX_TYPES
from common.core.tensors import Array
from common.describe import Choice, Op, Tensor
from common.describe.chance import MANY, SEEDS, SIZES, seeded_shape


def derive(
    like: Array, values: str, seeds: tuple[int, int], told: str, limits: tuple[int, int]
) -> dict[str, Any]:
    low, high = np.array(limits).astype(like.dtype)
    return {"minval": low, "maxval": high} | seeded_shape(like, values, seeds, told)


OP = Op(
    like=Tensor(INDEX_TYPES),
    limits=Choice(signed=(-5, 6), digits=(0, 10), one=(3, 4), wide=(0, 2**31 - 1)),
    seeds=SEEDS,
    told=SIZES,
    derive=derive,
    const=["sizes", "minval", "maxval"],
    picked=[
        MANY,
        MANY | dict(dtype="int64"),
        dict(limits=(2**24 + 1, 2**24 + 8)),
        dict(limits="wide"),
        dict(seeds="negative"),
        dict(seeds="none", limits="one"),
    ],
    nightly=[
        *(MANY | dict(limits=limits) for limits in ("wide", (-(2**31), 2**31 - 1))),
        MANY | dict(dtype="int64", limits=(0, 2**40)),
    ],
)
