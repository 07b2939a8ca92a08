import numpy as np
from numpy.random import Generator

from common.core.data import INTEGERS, NUMBERS, between, fractions
from common.core.tensors import Array, Shape
from common.describe import Axes, OneOf, Op, Tensor, require

LARGEST = 5  # of the ordinary integers


def small(rng: Generator, dtype: str, shape: Shape) -> Array:
    return (between(-LARGEST, LARGEST) if dtype in INTEGERS else fractions)(rng, dtype, shape)


def derive(x: Array, axes: Array, dtype: str, values: str) -> None:
    """TensorFlow sums the squares in the data's type, and an overflow has no root."""
    if dtype in INTEGERS:
        require(values in ("ordinary", "ties"))
        require(np.prod(np.take(x.shape, axes)) * LARGEST**2 <= np.iinfo(dtype).max)


OP = Op(
    x=Tensor(NUMBERS, values=small),
    axes=Axes(),
    keep_dims=OneOf(False, True),
    derive=derive,
    rounds=True,
    picked=[dict(shape=(2, 1001)), dict(dtype="complex64")],
    nightly=[
        dict(shape=(3, 1, 5)),  # the norm of one element is its size
        dict(shape=(3, 0, 5)),
        dict(shape=(1001, 3), axes=0),
        dict(dtype="complex64", axes=(0, -1), keep_dims=True),
    ],
)
