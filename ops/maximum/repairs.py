from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import fence, floats, require


def keep_nan(original: Callable[..., tf.Tensor], x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """NaN is now passed on."""
    return floats.keeping_nan(original(), x, y)


def exact_integers(original: Callable[..., tf.Tensor], x: tf.Tensor) -> tf.Tensor:
    """Fenced, so that it joins no Clamp, which works in float32. It is exact within int32."""
    require(x.dtype.is_integer)
    return fence(original())
