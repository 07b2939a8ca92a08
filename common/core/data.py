"""Input data that tells a right answer from a wrong one, for ops to draw on."""

from collections.abc import Callable

import ml_dtypes
import numpy as np
from numpy.random import Generator

from common.core.tensors import Array, Shape, as_tensor

FLOATS = ("float32", "float16", "float64", "bfloat16")
SIGNED = ("int32", "int64", "int16", "int8")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
INTEGERS = SIGNED + UNSIGNED
COMPLEX = ("complex64", "complex128")
REALS = FLOATS + INTEGERS
NUMBERS = REALS + COMPLEX
EVERY_TYPE = (*NUMBERS, "bool", "string")
INDEX_TYPES = ("int32", "int64")

Fill = Callable[[Generator, str, Shape], Array]  # draws an array of a type and a shape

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


def moderate(rng: Generator, dtype: str, shape: Shape) -> Array:
    """For arithmetic: fractions, or integers other than 0 whose sums and products stay small."""
    if dtype in INTEGERS:
        signs = 1 if dtype in UNSIGNED else rng.choice([-1, 1], shape)
        return np.asarray(rng.integers(1, 10, shape) * signs).astype(dtype)
    return (fractions if dtype in NUMBERS else distinct)(rng, dtype, shape)


def wide(rng: Generator, dtype: str, shape: Shape) -> Array:
    """For a function of one element: floats of either sign, from 1/1024 to 10 in size."""
    if dtype not in FLOATS:
        return moderate(rng, dtype, shape)
    sizes = np.where(
        rng.random(shape) < 0.5, 2 ** rng.uniform(-10, 0, shape), rng.uniform(0, 10, shape)
    )
    return np.asarray(sizes * rng.choice([-1, 1], shape)).astype(dtype)


def between(low: float, high: float) -> Fill:
    """Evenly spread values, for an op with a narrow domain. Integers include both ends."""

    def fill(rng: Generator, dtype: str, shape: Shape) -> Array:
        if dtype in INTEGERS:
            least = max(np.ceil(low), np.iinfo(dtype).min)
            return np.asarray(rng.integers(int(least), int(high) + 1, shape)).astype(dtype)
        real, imag = rng.uniform(low, high, (2, *shape))
        return np.asarray(real + 1j * imag if dtype in COMPLEX else real).astype(dtype)

    return fill


def ties(rng: Generator, dtype: str, shape: Shape) -> Array:
    """Few values, so that many are equal. Floats are whole numbers and halves, zero among them."""
    if dtype in INTEGERS:
        return between(-3, 3)(rng, dtype, shape)
    if dtype not in NUMBERS:
        return np.asarray(rng.choice(distinct(rng, dtype, (3,)), shape))
    real, imag = rng.integers(-5, 6, (2, *shape)) / 2
    return np.asarray(real + 1j * np.sign(imag) if dtype in COMPLEX else real).astype(dtype)


def large(rng: Generator, dtype: str, shape: Shape) -> Array:
    """Neighbouring integers just past 2**24, which float32 cannot tell apart."""
    signs = 1 if dtype in UNSIGNED else rng.choice([-1, 1], shape)
    return np.asarray((2**24 + rng.integers(1, 8, shape)) * signs).astype(dtype)


def indices(rng: Generator, size: int, shape: Shape, dtype: str = "int32") -> Array:
    """Places along an axis of this size: where there is room, the last, the first and a repeat."""
    drawn = rng.integers(0, max(size, 1), shape).reshape(-1)
    wanted = [size - 1, 0, size - 1][: drawn.size]
    drawn[: len(wanted)] = wanted
    return np.asarray(rng.permutation(drawn).reshape(shape), dtype)


def scattered(rng: Generator, array: Array, values: Array) -> Array:
    """The array with each of the values once, the first of them in its last element."""
    places = [array.size - 1, *rng.permutation(max(array.size - 1, 0))][
        : min(array.size, len(values))
    ]
    array.flat[places] = values[: len(places)]
    return array


def lone_extremes(dtype: str) -> Array:
    """As `extremes`, but no two of them overflow or cancel in a sum, whatever its order."""
    largest, smallest = extremes(dtype)[:2]
    return np.array([largest, -largest / 4, smallest, -smallest], dtype)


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
