import math
from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import functions


def scale_parts(original: Callable[..., tf.Tensor], x: tf.Tensor) -> tf.Tensor:
    """A huge or tiny number is now scaled first, for all that float32 holds."""
    scale = functions.scale_for_squares(x)
    size = original(x=functions.scaled(x, scale)) / scale
    is_infinite = tf.math.is_inf(tf.math.real(x)) | tf.math.is_inf(tf.math.imag(x))
    return tf.where(is_infinite, tf.constant(math.inf, size.dtype), size)
