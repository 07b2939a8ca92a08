from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import integers


def wrap_round(original: Callable[..., tf.Tensor], x: tf.Tensor) -> tf.Tensor:
    """Worked out in int32 and wrapped round, for integers of 8 and 16 bits."""
    return integers.in_int32(original, x=x)
