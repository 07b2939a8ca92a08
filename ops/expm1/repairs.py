import tensorflow as tf

from common.repairs.parts import fence, floats, functions


def keep_digits(x: tf.Tensor) -> tf.Tensor:
    """Replaced by a form that keeps its digits near 0, passes NaN on, and overflows no earlier
    than float32."""
    power = floats.as_float32(x)
    tangent = tf.tanh(power * 0.5)
    near_zero = fence(tf.where(tf.abs(power) < 2.0**-24, power, 2 * tangent / (1 - tangent)))
    return tf.cast(tf.where(tf.abs(power) < 1, near_zero, functions.exp(power) - 1), x.dtype)
