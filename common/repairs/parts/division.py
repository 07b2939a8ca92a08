"""Exact quotients and remainders. OpenVINO multiplies by a rounded reciprocal, in float32."""

import tensorflow as tf

from common.repairs.parts import fence, require
from common.repairs.parts.floats import SMALLEST, as_float32, leading_bits, rounded_as, scale_for
from common.repairs.parts.integers import as_signed, whole

_LARGEST_WHOLE = 2.0**31 - 128  # the largest float32 that int32 holds
_REMAINDER_STEPS = 5  # each takes 11 bits or more off the quotient


def floored(x: tf.Tensor, y: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Of integers: the quotient rounded down, and the remainder with the divisor's sign."""
    return _divided(x, y, sign_of=y)


def truncated(x: tf.Tensor, y: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Of integers: the quotient rounded towards 0, and the remainder with the dividend's sign."""
    return _divided(x, y, sign_of=x)


def _divided(x: tf.Tensor, y: tf.Tensor, sign_of: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Floats only guess the quotient. Products and differences of integers are exact."""
    dtype, x = x.dtype, as_signed(x)
    y = fence(as_signed(y))  # a constant would be negated, which the lowest int32 cannot be
    inverse = 1 / _guessing(y)
    guess = tf.clip_by_value(_guessing(x) * inverse, -_LARGEST_WHOLE, _LARGEST_WHOLE)
    rough = whole(guess, x.dtype)
    rest = x - rough * y  # small enough for the second guess to leave less than one divisor
    fine = whole(tf.round(_guessing(rest) * inverse), x.dtype)
    rest -= fine * y
    has_wrong_sign = _guessing(rest) * _guessing(as_signed(sign_of)) < 0
    step = tf.where(_guessing(rest) * inverse < 0, tf.constant(-1, x.dtype), 1)
    step = fence(tf.where(has_wrong_sign, step, 0))  # or what follows may be fused with the floats
    return tf.cast(rough + fine + step, dtype), tf.cast(rest - step * y, dtype)


def _guessing(x: tf.Tensor) -> tf.Tensor:
    return tf.cast(x, tf.float32)


def float_quotient(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """x / y as a float32, rounded as TensorFlow rounds it in the operands' type."""
    dtype = x.dtype
    x, y = within_reach(as_float32(x), as_float32(y))
    inverse = 1 / y
    rough = x * inverse
    first = _short(rough)
    rest = _less_product(x, first, y)
    second = _short(rest * inverse)
    third = _less_product(rest, second, y) * inverse
    most = first + second
    fine = fence(most + ((second - (most - first)) + third))
    quotient = tf.where(tf.abs(fine - rough) < tf.abs(rough), fine, rough)  # not at 0 or infinity
    return rounded_as(quotient * tf.where(tf.abs(quotient) < SMALLEST, 0.0, 1.0), dtype)


def float_remainder(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """C's fmod as a float32, by long division. It is exact for quotients up to 2^53."""
    x, y = as_float32(x), as_float32(y)
    scale = _scale_for(y)
    rest, divisor = tf.abs(x) * scale, tf.abs(y) * scale
    inverse = 1 / divisor
    for _ in range(_REMAINDER_STEPS):
        times = rest * inverse
        # Taking a divisor from barely half of one would not be exact.
        times = tf.round(times - tf.clip_by_value(times, -0.25, 0.25))
        rest = _less_product(rest, leading_bits(times, 12), divisor)
    size = tf.where(rest < 0, rest + divisor, tf.abs(rest))
    return tf.where(tf.abs(x) < tf.abs(y), x, size * (tf.where(x < 0, -1.0, 1.0) / scale))


def within_reach(x: tf.Tensor, y: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Both times one power of two, so that float32 holds the divisor's reciprocal."""
    require(x.dtype in (tf.float32, tf.float64, tf.bfloat16))
    scale = fence(_scale_for(y))  # a product with a constant can lose the sign of -0
    return x * scale, y * scale


def _scale_for(y: tf.Tensor) -> tf.Tensor:
    return scale_for(y, beyond=60, by=60)


def _short(x: tf.Tensor) -> tf.Tensor:
    """Its first 12 bits, even of a huge number."""
    return leading_bits(x * 2.0**-13, 12) * 2.0**13


def _less_product(x: tf.Tensor, short: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """x - short * y. `short` has 12 bits, so its products with the halves of y are exact.

    Fenced, since a long chain becomes one kernel, for which AVX2 has too few registers.
    """
    upper = leading_bits(y, 12)
    return fence((x - short * upper) - short * (y - upper))
