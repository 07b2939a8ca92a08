from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import fence, floats, require


def keep_nan(original: Callable[..., tf.Tensor], t: tf.Tensor) -> tf.Tensor:
    """NaN is now passed on."""
    return floats.keeping_nan(original(), t)


def exact_integers(t: tf.Tensor, clip_value_min: tf.Tensor, clip_value_max: tf.Tensor) -> tf.Tensor:
    """Replaced by a Minimum and a Maximum, which are exact for every value that int32 holds."""
    require(t.dtype.is_integer)
    # Unfenced, the two would become a Clamp, which works in float32.
    return tf.maximum(fence(tf.minimum(t, clip_value_max)), clip_value_min)
