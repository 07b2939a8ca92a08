import math

import tensorflow as tf

from common.repairs.parts import integers, reducing


def keep_extremes(input: tf.Tensor, reduction_indices: tf.Tensor, keep_dims: bool) -> tf.Tensor:
    """It now gives NaN if any element is NaN, and -inf if there is no other element."""
    result = tf.reduce_max(input, reduction_indices, keep_dims)
    return reducing.marking_extremes(result, input, reduction_indices, keep_dims, -math.inf)


def start_from_zero(input: tf.Tensor, reduction_indices: tf.Tensor, keep_dims: bool) -> tf.Tensor:
    """It now starts from 0, and holds for values up to 2^24."""
    largest = tf.reduce_max(integers.as_signed(input), reduction_indices, keep_dims)
    return tf.cast(tf.maximum(largest, 0), input.dtype)


def no_axes(input: tf.Tensor, reduction_indices: tf.Tensor) -> tf.Tensor:
    """Left out, since it has no axes to reduce."""
    return reducing.over_no_axes(input, reduction_indices)
