"""Data and descriptions for functions of one element."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from common.core.case import Case, words
from common.core.data import COMPLEX, FLOATS, INTEGERS, Fill, distinct, extremes, specials, wide
from common.core.tensors import Array, Shape
from common.describe.fields import OneOf, Tensor
from common.describe.op import Op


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
        if dtype in INTEGERS:  # a float beyond their range has no defined cast
            values = values.clip(np.iinfo(dtype).min, np.nextafter(np.iinfo(dtype).max, 0))
        with np.errstate(over="ignore"):
            return np.asarray(rng.permutation(values).reshape(shape)).astype(dtype)

    return fill


def around(*points: float, steps: str = "float32") -> Array:
    """Each point and the float on either side of it, with both signs, as float32.

    With the `steps` of float16, computing in f16 moves none of them across the end of a domain.
    """
    at = np.array(points, steps)
    near = np.stack([np.nextafter(at, -np.inf), at, np.nextafter(at, np.inf)], axis=1)
    return np.stack([near, -near]).astype(np.float32)


# Where rounding goes wrong: wholes, halves, the last floats with a fraction, and the end of int32.
JUMPS = around(1e-30, 0.5, 1, 1.5, 2, 2.5, 3.5, 2**22 + 0.5, 2**23, 2**24, 2**31, 2**40)


def bits(rng: Generator, dtype: str, shape: Shape) -> Array:
    """Integers whose every bit is random, as far as int32 holds them."""
    own, int32 = np.iinfo(dtype), np.iinfo("int32")
    low, high = max(own.min, int32.min), min(own.max, int32.max)
    return np.asarray(rng.integers(low, high + 1, shape)).astype(dtype)


def plane(name: str, parts: ArrayLike, **attrs: str) -> Case:
    """A complex `x`, with each of `parts` as its real part against each as its imaginary one."""
    real, imag = np.meshgrid(np.array(parts, np.float32), np.array(parts, np.float32))
    x = real.astype(np.complex64)
    x.imag = imag  # a sum would turn infinities into NaN, and lose the sign of 0
    return Case(words("complex64", name, *attrs.values()), {"x": x}, attrs)


def moving_parts() -> Op:
    """The description of Real, Imag and Conj, which compute nothing."""
    return Op(
        x=Tensor(COMPLEX),
        joined=OneOf(False, True),  # OpenVINO keeps the parts apart until an op needs them joined
        # A last axis of 2 looks like the one in which OpenVINO keeps the parts.
        picked=[
            dict(shape=(3, 2), values="fractions", joined=True),
            plane("specials", specials("float32")),
        ],
        nightly=[plane("extremes", extremes("float32"))],
    )


def classifying() -> Op:
    """The description of IsFinite, IsInf and IsNan."""

    def every_class(rng: Generator, dtype: str, shape: Shape) -> Array:
        odd = rng.choice([np.nan, -np.nan, np.inf, -np.inf, -0.0], shape)
        with np.errstate(invalid="ignore"):  # mutate asks for integers too
            return np.where(rng.random(shape) < 0.7, odd, distinct(rng, dtype, shape)).astype(dtype)

    # The least denormal, the largest number, infinity, and signalling and quiet NaNs.
    patterns = np.array([1, 0x7F7FFFFF, 0x7F800000, 0x7F800001, 0x7FC00000, 0x7FFFFFFF], np.uint32)
    signed = np.stack([patterns, patterns | np.uint32(1 << 31)]).view(np.float32)
    return Op(x=Tensor(FLOATS, values=every_class), picked=[Case("bit_patterns", {"x": signed})])
