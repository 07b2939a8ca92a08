import tensorflow as tf

from common.repairs.parts import division


def exact_integers(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Replaced by an exact quotient, for every value that int32 holds."""
    return division.truncated(x, y)[0]


def true_quotient(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Replaced by a quotient that is rounded as TensorFlow's is, for all that float32 holds."""
    quotient = division.float_quotient(x, y)
    return tf.cast(tf.where(quotient < 0, tf.math.ceil(quotient), tf.floor(quotient)), x.dtype)
