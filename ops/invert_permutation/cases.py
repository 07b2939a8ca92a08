import numpy as np
from numpy.random import Generator

from common.core.data import INDEX_TYPES
from common.core.tensors import Array, Shape
from common.describe import Op, Tensor, require


def shuffled(rng: Generator, dtype: str, shape: Shape) -> Array:
    return rng.permutation(shape[0]).astype(dtype)


def rotated(_: Generator, dtype: str, shape: Shape) -> Array:
    """Never its own inverse, from three elements on."""
    return np.roll(np.arange(shape[0]), 1).astype(dtype)


def derive(values: str) -> None:
    require(values in ("ordinary", "rotated"))


OP = Op(
    order=Tensor(
        INDEX_TYPES,
        shapes=[(7,), (1,), (67,), (1001,), (0,)],
        values=shuffled,
        families={"rotated": rotated},
    ),
    derive=derive,
    picked=[dict(dtype="int64")],
    nightly=[dict(shape=(70001,))],
    bench=[dict(shape=(16384,))],
)
