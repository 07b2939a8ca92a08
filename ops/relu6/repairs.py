from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import floats


def keep_nan(original: Callable[..., tf.Tensor], features: tf.Tensor) -> tf.Tensor:
    """NaN is now passed on."""
    return floats.keeping_nan(original(), features)
