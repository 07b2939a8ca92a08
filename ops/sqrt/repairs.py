from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import fence, require
from common.repairs.parts.folding import folded


def fold_first(original: Callable[..., tf.Tensor], x: tf.Tensor) -> tf.Tensor:
    """The constant is now worked out by TensorFlow."""
    require(x.dtype in (tf.float16, tf.float32, tf.float64))
    return fence(folded(original()))
