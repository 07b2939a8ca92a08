import math

import tensorflow as tf

from common.repairs.parts import reducing


def keep_extremes(input: tf.Tensor, reduction_indices: tf.Tensor, keep_dims: bool) -> tf.Tensor:
    """It now gives NaN if any element is NaN, and inf if there is no other element."""
    result = tf.reduce_min(input, reduction_indices, keep_dims)
    return reducing.marking_extremes(result, input, reduction_indices, keep_dims, math.inf)


def no_axes(input: tf.Tensor, reduction_indices: tf.Tensor) -> tf.Tensor:
    """Left out, since it has no axes to reduce."""
    return reducing.over_no_axes(input, reduction_indices)
