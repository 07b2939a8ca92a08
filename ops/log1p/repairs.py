import tensorflow as tf

from common.repairs.parts import floats, functions


def keep_digits(x: tf.Tensor) -> tf.Tensor:
    """Replaced by a form that keeps its digits near 0."""
    return tf.cast(functions.log1p(floats.as_float32(x)), x.dtype)
