import math

import tensorflow as tf

from common.repairs.parts import division, fence, floats, integers, reducing


def exact_integers(input: tf.Tensor, reduction_indices: tf.Tensor, keep_dims: bool) -> tf.Tensor:
    """Summed and divided a byte at a time, which is exact within int32 for up to 65,536 terms."""

    def total(x: tf.Tensor) -> tf.Tensor:
        return integers.whole(tf.reduce_sum(x, reduction_indices, keep_dims))

    count = tf.maximum(total(tf.ones_like(input, tf.float32)), 1)
    mean = rest = tf.constant(0)
    for byte in reversed(integers.digits(input, 8).values()):
        digit, rest = division.floored(rest * 256 + total(byte), count)
        mean = fence(mean * 256 + digit)
    rounds_up = (mean < 0) & (rest > 0)  # towards 0
    return tf.cast(mean + integers.whole(tf.where(rounds_up, 1.0, 0.0)), input.dtype)


def nan_for_nothing(input: tf.Tensor, reduction_indices: tf.Tensor, keep_dims: bool) -> tf.Tensor:
    """It now gives NaN for no elements."""
    mean = tf.reduce_mean(floats.as_float32(input), reduction_indices, keep_dims)
    return tf.cast(tf.where(tf.equal(tf.size(input), 0), math.nan, mean), input.dtype)


def no_axes(input: tf.Tensor, reduction_indices: tf.Tensor) -> tf.Tensor:
    """Left out, since it has no axes to reduce."""
    return reducing.over_no_axes(input, reduction_indices)
