import tensorflow as tf


def by_exclusion(x: tf.Tensor) -> tf.Tensor:
    """It now asks whether the number is neither NaN nor infinite."""
    return ~(tf.math.is_nan(x) | tf.math.is_inf(x))
