import tensorflow as tf

from common.repairs.parts import reducing


def no_axes(input: tf.Tensor, reduction_indices: tf.Tensor) -> tf.Tensor:
    """Left out, since it has no axes to reduce."""
    return reducing.over_no_axes(input, reduction_indices)
