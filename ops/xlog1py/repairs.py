import tensorflow as tf

from common.repairs.parts import floats, functions


def keep_digits(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Replaced by a form that keeps its digits near 0."""
    factor = floats.as_float32(x)
    product = factor * functions.log1p(floats.as_float32(y))
    return tf.cast(tf.where(tf.equal(factor, 0), 0.0, product), x.dtype)
