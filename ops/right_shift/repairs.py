from collections.abc import Callable

import tensorflow as tf


def limit_count(original: Callable[..., tf.Tensor], y: tf.Tensor) -> tf.Tensor:
    """The count now stops at 31, which is right for every value that int32 holds."""
    return original(y=tf.minimum(y, 31))
