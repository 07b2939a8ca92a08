import tensorflow as tf

from common.repairs.parts import division


def exact_integers(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Replaced by an exact remainder, for every value that int32 holds."""
    return division.truncated(x, y)[1]


def exact_floats(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Replaced by an exact remainder, for float32 values whose quotient is below 2^53."""
    return tf.cast(division.float_remainder(x, y), x.dtype)
