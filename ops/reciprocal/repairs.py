from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import functions


def scale_parts(original: Callable[..., tf.Tensor], x: tf.Tensor) -> tf.Tensor:
    """A huge or tiny number is now scaled first, for all that float32 holds."""
    scale = functions.scale_for_squares(x)
    return functions.scaled(original(x=functions.scaled(x, scale)), scale)
