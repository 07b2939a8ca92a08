import tensorflow as tf

from common.repairs.parts import division


def exact_integers(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Replaced by an exact quotient, for every value that int32 holds."""
    return division.floored(x, y)[0]


def true_quotient(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Replaced by a quotient that is rounded as TensorFlow's is, for all that float32 holds."""
    return tf.cast(tf.floor(division.float_quotient(x, y)), x.dtype)
