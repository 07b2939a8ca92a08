from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import division


def scale_divisor(original: Callable[..., tf.Tensor], x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Both operands are now scaled first, so that float32 holds the reciprocal."""
    x, y = division.within_reach(x, y)
    return original(x=x, y=y)
