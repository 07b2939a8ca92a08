"""Float arithmetic that keeps the digits, and the NaNs, that OpenVINO's own kernels lose."""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

from common.repairs.parts import fence, require

SMALLEST = 2.0**-126  # TensorFlow flushes what lies below it to 0


def as_float32(x: tf.Tensor) -> tf.Tensor:
    """What the plugin computes in. Constants would otherwise be folded in their own type."""
    require(x.dtype.is_floating)
    return tf.cast(x, tf.float32)


def widened(x: tf.Tensor) -> tf.Tensor:
    """As float32. A constant is made anew, so that none of its old type is left in the graph."""
    value = tf.get_static_value(x)
    return as_float32(x) if value is None else tf.constant(np.asarray(value, np.float32))


def leading_bits(x: tf.Tensor, count: int) -> tf.Tensor:
    """A float32, rounded to so many bits by Veltkamp's split. It is NaN where that overflows."""
    spread = x * 2.0 ** (24 - count) + x  # the product is exact, so a fused one gives the same
    return spread - (spread - x)


def rounded_as(x: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    """A float32, rounded as a cast to 16 bits would. OpenVINO leaves out a cast between two ops."""
    if dtype == tf.float16:
        rounded = tf.where(tf.abs(x) < 2.0**-14, tf.round(x * 2.0**24) * 2.0**-24, _cut(x, 11))
        return tf.where(tf.abs(x) < 65520, rounded, x * 2.0**127)
    return _cut(x, 8) if dtype == tf.bfloat16 else x


def truncated_as(x: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    """A float32, without the low bits that a float of 16 bits has no room for."""
    return _cut(x, 11 if dtype == tf.float16 else 8, towards_zero=True)


def scale_for(x: tf.Tensor, beyond: int, by: int) -> tf.Tensor:
    """2^-by above a size of 2^beyond, 2^by below 2^-beyond, and 1 between them."""
    size = tf.abs(as_float32(x))
    scale = tf.where(size < 2.0**-beyond, 2.0**by, tf.where(size < 2.0**beyond, 1.0, 2.0**-by))
    return tf.cast(scale, x.dtype)


def negated(x: tf.Tensor) -> tf.Tensor:
    """With open sizes, Neg and a product with a plain constant both give 0 for -0."""
    return x * fence(tf.cast(tf.constant(-1.0), x.dtype))


def keeping_nan(result: tf.Tensor, *operands: tf.Tensor) -> tf.Tensor:
    """NaN wherever an operand is."""
    for operand in operands:
        require(operand.dtype.is_floating)
        result = tf.where(tf.math.is_nan(operand), operand, result)
    return result


def flushed(x: tf.Tensor) -> tf.Tensor:
    require(x.dtype == tf.float32)
    return tf.where(tf.abs(x) < SMALLEST, 0.0, x)


def _cut(x: tf.Tensor, count: int, towards_zero: bool = False) -> tf.Tensor:
    is_small = tf.abs(x) < 1
    scaled = x * tf.where(is_small, 2.0**32, 2.0**-32)
    rounded = leading_bits(scaled, count)
    if towards_zero:
        previous = leading_bits(fence(rounded * (1 - 2.0**-count)), count)
        rounded = fence(tf.where(tf.abs(scaled) < tf.abs(rounded), previous, rounded))
    is_near = tf.abs(rounded - scaled) < tf.abs(scaled)  # false at 0 and at infinity
    return tf.where(is_near, rounded * tf.where(is_small, 2.0**-32, 2.0**32), x)


def in_float32(original: Callable[..., tf.Tensor], x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """An op on two tensors of bfloat16, worked out in float32 and rounded back."""
    require(x.dtype == tf.bfloat16)
    result = original(x=widened(x), y=widened(y))
    return tf.cast(rounded_as(result, x.dtype), x.dtype)
