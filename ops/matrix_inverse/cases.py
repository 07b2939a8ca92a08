import numpy as np
from numpy.random import Generator

from common.core.data import COMPLEX
from common.core.tensors import Array, Arrays
from common.core.tolerance import Rounding
from common.describe import Choice, OneOf, Op, Tensor, require


def derive(rng: Generator, x: Array, values: str, pivots: str, scale: float) -> Arrays:
    """One entry of each row outweighs the rest, so the matrix is far from singular."""
    require(values in ("ordinary", "ties") and x.shape[-1] == x.shape[-2])
    size = x.shape[-1]
    heavy = np.eye(size)
    if pivots != "diagonal":
        heavy = np.roll(heavy, 1, axis=0)
    if pivots == "zero_diagonal" and size > 1:
        x = x * (1 - np.eye(size)).astype(x.dtype)
    signs = rng.choice([-1, 1], (*x.shape[:-1], 1))
    return {"x": ((x + 3 * size * heavy * signs) * scale).astype(x.dtype)}


OP = Op(
    x=Tensor(
        ("float32", "float16", "float64", *COMPLEX),
        shapes=[(3, 4, 4), (2, 2), (17, 17), (2, 1, 3, 3, 3), (1, 1), (0, 4, 4), (2, 0, 0)],
    ),
    pivots=Choice("diagonal", "shifted", "zero_diagonal"),  # the last two need rows swapped
    scale=Choice(1),
    adjoint=OneOf(False, True),
    derive=derive,
    rounds=Rounding(staged=True),
    picked=[dict(scale=1e-12), dict(dtype="complex64", adjoint=True)],  # the determinant underflows
    nightly=[
        dict(scale=1e12),
        dict(shape=(67, 67), pivots="shifted"),
        dict(adjoint=True, const="all"),
    ],
    bench=[dict(shape=(1024, 4, 4)), dict(shape=(128, 128))],
)
