"""Data that shows what ordinary data would hide in a product."""

import numpy as np
from numpy.random import Generator

from common.core.data import fractions
from common.core.tensors import Array, Shape


def whole(rng: Generator, dtype: str, shape: Shape) -> Array:
    """Small enough that f16 holds every partial sum of a short product."""
    values = [1, 2, 3, 5] if "uint" in dtype else [-5, -3, -2, 1, 2, 4]
    return rng.choice(values, shape).astype(dtype)


def signs(rng: Generator, dtype: str, shape: Shape) -> Array:
    """With nothing to round, one lost term shows however long the sum is."""
    return rng.choice([-1, 1], shape).astype(dtype)


def positive(rng: Generator, dtype: str, shape: Shape) -> Array:
    """No term cancels another, so the bound is at its tightest against the result."""
    return np.abs(fractions(rng, dtype, shape))


def scaled(rng: Generator, dtype: str, shape: Shape) -> Array:
    """Small elements beside large ones, which a bound for the whole matrix would overlook."""
    scales = 2.0 ** rng.integers(-6, 4, (*shape[:-1], 1))
    return np.asarray(fractions(rng, "float64", shape) * scales).astype(dtype)


def large(rng: Generator, dtype: str, shape: Shape) -> Array:
    """Products pass the range of an 8-bit type, or else 2**24, where float32 stops being exact."""
    if dtype in ("int8", "uint8"):
        return rng.integers(100, 128, shape).astype(dtype)
    return np.asarray(2 * rng.integers(4000, 5000, shape) + 1, dtype)


def specials(rng: Generator, dtype: str, shape: Shape) -> Array:
    """A NaN or an infinity in three of the rows, and none in the rest."""
    matrix = whole(rng, dtype, shape)
    matrix[..., [0, 1, 2], [0, 1, 2]] = np.nan, np.inf, -np.inf
    return matrix
