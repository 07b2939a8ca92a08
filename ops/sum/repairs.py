import tensorflow as tf

from common.repairs.parts import fence, floats, integers, reducing, require


def exact_integers(input: tf.Tensor, reduction_indices: tf.Tensor, keep_dims: bool) -> tf.Tensor:
    """Summed a byte at a time, which is exact within int32 for up to 65,536 terms."""
    sums = (
        (place, tf.reduce_sum(byte, reduction_indices, keep_dims))
        for place, byte in integers.digits(input, 8).items()
    )
    return integers.wrapped(integers.from_digits(sums), input.dtype)


def in_float32(input: tf.Tensor, reduction_indices: tf.Tensor, keep_dims: bool) -> tf.Tensor:
    """Worked out in float32, and rounded to bfloat16."""
    require(input.dtype == tf.bfloat16)
    total = tf.reduce_sum(fence(floats.widened(input)), reduction_indices, keep_dims)
    return tf.cast(floats.rounded_as(total, input.dtype), input.dtype)


def no_axes(input: tf.Tensor, reduction_indices: tf.Tensor) -> tf.Tensor:
    """Left out, since it has no axes to reduce."""
    return reducing.over_no_axes(input, reduction_indices)
