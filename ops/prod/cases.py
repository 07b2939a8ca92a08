import numpy as np
from numpy.random import Generator

from common.core.case import Case
from common.core.data import COMPLEX, INTEGERS, NUMBERS, UNSIGNED, extremes, scattered
from common.core.tensors import Array, Shape
from common.describe import Axes, OneOf, Op, Tensor, require

VIDEO = np.array([75, 299, 299, 3], np.int32)  # small sizes, whose product float32 cannot hold


def signs(rng: Generator, dtype: str, shape: Shape) -> Array:
    return np.array(rng.choice([1, 1 if dtype in UNSIGNED else -1], shape), dtype)


def factors(rng: Generator, dtype: str, shape: Shape) -> Array:
    """Near 1 in size, so that a long product stays in range."""
    if dtype in INTEGERS:
        return scattered(rng, signs(rng, dtype, shape), np.array([3, 2, 5, 2, 7, 3, 2, 11], dtype))
    turns = np.exp(2j * np.pi * rng.random(shape)) if dtype in COMPLEX else signs(rng, dtype, shape)
    return np.asarray(2 ** rng.uniform(-0.25, 0.25, shape) * turns).astype(dtype)


def two_extremes(rng: Generator, dtype: str, shape: Shape) -> Array:
    """With more, the order of multiplying would decide whether it overflows."""
    require(dtype not in COMPLEX)  # they have no ends
    return scattered(rng, signs(rng, dtype, shape), extremes(dtype)[:2])


OP = Op(
    x=Tensor(NUMBERS, values=factors, families={"extremes": two_extremes}),
    axes=Axes(),
    keep_dims=OneOf(False, True),
    rounds=True,
    picked=[
        dict(shape=(2, 131)),
        dict(dtype="int32", shape=(4,), axes=0),  # as for the size of a shape
        dict(shape=(3, 0, 5)),  # of nothing, it is 1
    ],
    nightly=[
        dict(shape=(), axes=()),
        dict(shape=(131, 3), axes=0),
        dict(dtype="complex64", axes=(-1,)),
        Case("int32-size_of_a_video", {"x": VIDEO, "axes": np.array(0, np.int32)}, const=("axes",)),
    ],
    bench=[dict(shape=(384, 384, 16), axes=(-1,))],
)
