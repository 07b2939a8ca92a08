import tensorflow as tf

from common.repairs.parts import floats


def include_tolerance(x: tf.Tensor, y: tf.Tensor, tolerance: float) -> tf.Tensor:
    """A difference that equals the tolerance now counts as equal."""
    difference = floats.rounded_as(floats.as_float32(x) - floats.as_float32(y), x.dtype)
    return tf.abs(difference) <= float(x.dtype.as_numpy_dtype(tolerance))
