import tensorflow as tf

from common.repairs.parts import fence, reducing


def by_counting(
    op: str, input: tf.Tensor, reduction_indices: tf.Tensor, keep_dims: bool
) -> tf.Tensor:
    """Replaced by a count in floats, whose axes may be fed."""
    deciding = tf.cast(input if op == "Any" else ~input, tf.float32)
    count = tf.reduce_sum(fence(deciding), reduction_indices, keep_dims)
    return count > 0 if op == "Any" else tf.equal(count, 0)


def no_axes(input: tf.Tensor, reduction_indices: tf.Tensor) -> tf.Tensor:
    """Left out, since it has no axes to reduce."""
    return reducing.over_no_axes(input, reduction_indices)
