import tensorflow as tf

from common.repairs.parts import floats, functions


def by_octant(input: tf.Tensor) -> tf.Tensor:
    """Replaced by a form that is right at infinities, zeros of either sign and NaN."""
    y, x = floats.as_float32(tf.math.imag(input)), floats.as_float32(tf.math.real(input))
    return tf.cast(functions.atan2(y, x), input.dtype.real_dtype)
