import tensorflow as tf

from common.repairs.parts import reducing


def fixed_axis(input: tf.Tensor, dimension: tf.Tensor, output_type: str) -> tf.Tensor:
    """The input is now reshaped, so that the axis is always the second of three."""
    rows, shape = reducing.around_axis(input, dimension)
    return tf.reshape(tf.argmax(rows, 1, output_type), shape)
