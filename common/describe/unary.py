"""Data for functions of one element."""

import numpy as np
from numpy.random import Generator

from common.core.data import COMPLEX, Fill, wide
from common.core.tensors import Array, Shape


def positive(rng: Generator, dtype: str, shape: Shape) -> Array:
    """As `wide`, for a function that has no real value below zero."""
    drawn = wide(rng, dtype, shape)
    return drawn if dtype in COMPLEX else np.asarray(np.abs(drawn))


def sizes(least: float, most: float, signs: tuple[int, ...] = (-1, 1)) -> Fill:
    """Floats that step evenly through the orders of magnitude, so that no seed leaves a gap."""

    def fill(rng: Generator, dtype: str, shape: Shape) -> Array:
        count = int(np.prod(shape))
        steps = (np.arange(count) + rng.random(count)) / max(count, 1)
        values = least * (most / least) ** steps * np.resize(signs, count)
        with np.errstate(over="ignore"):
            return np.asarray(rng.permutation(values).reshape(shape)).astype(dtype)

    return fill


def around(*points: float) -> Array:
    """Each point and the float32 on either side of it, with both signs."""
    at = np.array(points, np.float32)
    near = np.stack([np.nextafter(at, -np.inf), at, np.nextafter(at, np.inf)], axis=1)
    return np.stack([near, -near])


# Where rounding goes wrong: wholes, halves, the last floats with a fraction, and the end of int32.
JUMPS = around(1e-30, 0.5, 1, 1.5, 2, 2.5, 3.5, 2**22 + 0.5, 2**23, 2**24, 2**31, 2**40)
