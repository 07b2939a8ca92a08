from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import fence, floats, require


def keep_nan(original: Callable[..., tf.Tensor], features: tf.Tensor) -> tf.Tensor:
    """NaN is now passed on."""
    return floats.keeping_nan(original(), features)


def exact_integers(features: tf.Tensor) -> tf.Tensor:
    """Replaced by a Maximum, which is exact for every value that int32 holds."""
    require(features.dtype.is_integer)
    return tf.maximum(features, fence(tf.zeros([], features.dtype)))
