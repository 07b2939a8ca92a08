import math

import numpy as np
from numpy.random import Generator

from common.core.data import INDEX_TYPES, indices
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, Op, Tensor, require


def derive(rng: Generator, flat: Array, grid: Shape, dtype: str, values: str) -> Arrays:
    require(values == "ordinary" and flat.size)
    size = math.prod(grid)
    every = flat.shape == (size,)
    return {
        "flat": np.arange(size).astype(dtype) if every else indices(rng, size, flat.shape, dtype),
        "sizes": np.array(grid, dtype),
    }


OP = Op(
    flat=Tensor(INDEX_TYPES, shapes=[(7,), (), (67,), (1,)]),
    grid=Choice((3, 4, 5), (13,), (1, 7, 1), (2, 3, 2, 4, 3), (1080, 1920)),
    derive=derive,
    const=["sizes"],
    # In float32, 41 times its reciprocal is less than 1.
    picked=[dict(shape=(7 * 41,), grid=(7, 41)), dict(dtype="int64")],
    nightly=[
        dict(shape=(7 * 41,), grid=(7, 41), const="none"),
        dict(shape=(67,), grid=(9001, 9001)),
    ],
    bench=[dict(shape=(16384,), grid=(128, 128, 80))],  # the peaks of a heat map
)
