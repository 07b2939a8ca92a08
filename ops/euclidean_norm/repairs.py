import tensorflow as tf

from common.repairs.parts import fence, reducing


def in_floats(input: tf.Tensor, reduction_indices: tf.Tensor, keep_dims: bool) -> tf.Tensor:
    """Worked out in float32, which is exact while the sum of the squares is below 2^24."""
    squares = tf.square(tf.cast(input, tf.float32))
    total = tf.reduce_sum(fence(squares), reduction_indices, keep_dims)
    return tf.cast(tf.floor(tf.sqrt(fence(total))), input.dtype)


def no_axes(input: tf.Tensor, reduction_indices: tf.Tensor) -> tf.Tensor:
    """Replaced by Abs, since it has no axes to reduce."""
    return tf.abs(reducing.over_no_axes(input, reduction_indices))
