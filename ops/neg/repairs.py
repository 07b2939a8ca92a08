from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import floats, integers, require


def wrap_round(original: Callable[..., tf.Tensor], x: tf.Tensor) -> tf.Tensor:
    """Worked out in int32 and wrapped round, for integers of 8 and 16 bits."""
    return integers.in_int32(original, x=x)


def keep_sign_of_zero(x: tf.Tensor) -> tf.Tensor:
    """Replaced by a product with -1, which turns 0 into -0."""
    require(x.dtype.is_floating)
    return floats.negated(x)
