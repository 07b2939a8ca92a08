from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import floats, integers


def wrap_round(original: Callable[..., tf.Tensor], x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Worked out in int32 and wrapped round, for integers of 8 and 16 bits."""
    return integers.in_int32(original, x=x, y=y)


def in_float32(original: Callable[..., tf.Tensor], x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Worked out in float32, and rounded to bfloat16."""
    return floats.in_float32(original, x, y)
