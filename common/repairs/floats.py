"""Float arithmetic that keeps the digits, and the NaNs, that OpenVINO's own kernels lose."""

import tensorflow as tf

from common.repairs.parts import require

SMALLEST = 2.0**-126  # TensorFlow flushes what lies below it to 0


def as_float32(x: tf.Tensor) -> tf.Tensor:
    """What the plugin computes in. Constants would otherwise be folded in their own type."""
    require(x.dtype.is_floating)
    return tf.cast(x, tf.float32)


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


def _cut(x: tf.Tensor, count: int) -> tf.Tensor:
    is_small = tf.abs(x) < 1
    scaled = x * tf.where(is_small, 2.0**32, 2.0**-32)
    rounded = leading_bits(scaled, count)
    is_near = tf.abs(rounded - scaled) < tf.abs(scaled)  # false at 0 and at infinity
    return tf.where(is_near, rounded * tf.where(is_small, 2.0**-32, 2.0**32), x)
