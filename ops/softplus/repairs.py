import tensorflow as tf

from common.repairs.parts import floats, functions


def keep_digits(features: tf.Tensor) -> tf.Tensor:
    """Replaced by a form that keeps its digits far below 0, and is never negative."""
    x = floats.as_float32(features)
    result = tf.nn.relu(x) + functions.log1p(tf.exp(-tf.abs(x)))
    return tf.cast(floats.keeping_nan(result, x), features.dtype)
