import tensorflow as tf

from common.repairs.parts import floats, functions


def whole_range(x: tf.Tensor) -> tf.Tensor:
    """It now passes NaN on, and overflows only where float32 does."""
    return tf.cast(functions.exp(floats.as_float32(x)), x.dtype)
