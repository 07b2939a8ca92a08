from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import division, floats, functions


def by_octant(y: tf.Tensor, x: tf.Tensor) -> tf.Tensor:
    """Replaced by a form that is right at infinities, zeros of either sign and NaN."""
    return tf.cast(functions.atan2(floats.as_float32(y), floats.as_float32(x)), x.dtype)


def scale_divisor(original: Callable[..., tf.Tensor], y: tf.Tensor, x: tf.Tensor) -> tf.Tensor:
    """Both operands are now scaled first, so that float32 holds the reciprocal."""
    y, x = division.within_reach(y, x)
    return original(y=y, x=x)
