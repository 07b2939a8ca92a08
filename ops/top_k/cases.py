import math
from typing import Any

import numpy as np

from common.core.data import REALS
from common.core.tensors import Array
from common.describe import Choice, OneOf, Op, Tensor, require


def derive(x: Array, count: int | str, k_type: str, values: str, index_type: str) -> dict[str, Any]:
    require(values != "specials")  # TensorFlow does not say where a NaN ranks
    require(index_type != "int16" or math.prod(x.shape[:-1]) < 2**15)  # it counts the rows too
    k = x.shape[-1] if count == "all" else int(count)
    require(k <= x.shape[-1])
    return {"k": np.array(k, k_type)}


OP = Op(
    x=Tensor(REALS, rank=(1, 5)),
    count=Choice(3, 1, "all"),
    k_type=Choice("int32", "int64", "int16"),
    sorted=OneOf(True, False),
    index_type=OneOf("int32", "int64", "int16"),
    derive=derive,
    const=["k"],
    outputs=["top", "places"],
    # Of equal values, the one with the lower index must come first.
    picked=[dict(shape=(3, 67), values="ties", count=20), dict(values="infinities", count="all")],
    nightly=[
        dict(count=0),
        dict(shape=(2, 1000), count=300),
        dict(shape=(2, 1000), values="ties"),
        *(dict(dtype=dtype, values="extremes", sorted=False) for dtype in ("uint32", "int64")),
    ],
    bench=[dict(shape=(8, 30522), count=50)],
)
