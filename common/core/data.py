"""Input data that tells a right answer from a wrong one, for ops to draw on."""

import ml_dtypes
import numpy as np
from numpy.random import Generator

from common.core.tensors import Array, Shape, as_tensor

FLOATS = ("float32", "float16", "float64", "bfloat16")
SIGNED = ("int32", "int64", "int16", "int8")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
INTEGERS = SIGNED + UNSIGNED
COMPLEX = ("complex64", "complex128")
NUMBERS = FLOATS + INTEGERS + COMPLEX

STRINGS = (
    "", " ", "a", "A", "a ", "ab", "abc", "abd", "two\nlines", "\ttab",
    "caf\u00e9", "cafe\u0301", "日本語", "日本人", "🙂", "x" * 70 + "y", "x" * 70 + "z",
)  # fmt: skip


def distinct(rng: Generator, dtype: str, shape: Shape) -> Array:
    """Shuffled values that repeat as late as the type allows and that f16 holds exactly."""
    if dtype in COMPLEX:
        real, imag = (distinct(rng, "float32", shape) for _ in range(2))
        return np.asarray(real + 1j * imag, dtype)
    pool: Array
    if dtype == "string":
        pool = as_tensor(STRINGS)
    elif dtype == "bool":
        pool = np.array([False, True])
    elif dtype in INTEGERS:
        limits = np.iinfo(dtype)
        pool = np.arange(max(limits.min, -1000), min(limits.max, 1000) + 1).astype(dtype)
    else:
        limit = 128 if dtype == "bfloat16" else 1024
        pool = (np.arange(-limit, limit) / 8).astype(dtype)
    size = int(np.prod(shape))
    return np.asarray(rng.permutation(np.resize(rng.permutation(pool), size)).reshape(shape))


def fractions(rng: Generator, dtype: str, shape: Shape) -> Array:
    """Floats of either sign that use every bit, between 1/8 and 2 in size."""
    if dtype in COMPLEX:
        real, imag = (fractions(rng, "float64", shape) for _ in range(2))
        return np.asarray(real + 1j * imag, dtype)
    return np.asarray(rng.uniform(0.125, 2, shape) * rng.choice([-1, 1], shape)).astype(dtype)


def extremes(dtype: str) -> Array:
    """The ends of a type's range and the values next to them. No NaN, infinity or denormal."""
    if dtype in INTEGERS:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        return np.array([low, low + 1, high // 2, high // 2 + 1, high - 1, high], dtype)
    info = ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call]
    ends = np.array([info.max, info.smallest_normal], dtype)
    inside = np.nextafter(ends, np.ones(2, dtype))
    return np.concatenate([ends, inside, -ends])


def specials(dtype: str) -> Array:
    return np.array([np.nan, np.inf, -np.inf, 0.0, -0.0, 1.0], dtype)
