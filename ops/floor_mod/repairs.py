import tensorflow as tf

from common.repairs.parts import division


def exact_integers(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Replaced by an exact remainder, for every value that int32 holds."""
    return division.floored(x, y)[1]


def exact_floats(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Replaced by an exact remainder, for float32 values whose quotient is below 2^53."""
    rest, divisor = division.float_remainder(x, y), tf.cast(y, tf.float32)
    has_wrong_sign = tf.where(divisor < 0, -rest, rest) < 0
    return tf.cast(tf.where(has_wrong_sign, rest + divisor, rest), x.dtype)
