from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import fence, functions, require
from common.repairs.parts.folding import folded


def scale_parts(original: Callable[..., tf.Tensor], x: tf.Tensor) -> tf.Tensor:
    """A huge or tiny number is now scaled first, for all that float32 holds."""
    scale = functions.scale_for_squares(x)
    return functions.scaled(original(x=functions.scaled(x, scale)), tf.sqrt(scale))


def fold_first(original: Callable[..., tf.Tensor], x: tf.Tensor) -> tf.Tensor:
    """The constant is now worked out by TensorFlow."""
    require(x.dtype in (tf.float16, tf.float32, tf.float64))
    return fence(folded(original()))
