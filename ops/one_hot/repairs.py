from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts import require


def widen_indices(original: Callable[..., Any], indices: tf.Tensor) -> Any:
    """The indices are now cast to int32 first."""
    require(indices.dtype.size == 1)
    return original(indices=tf.cast(indices, tf.int32))


def gather_values(
    original: Callable[..., Any], on_value: tf.Tensor, off_value: tf.Tensor
) -> tf.Tensor:
    """It now gives ones and zeros, by which the two values are gathered."""
    values = tf.concat([tf.reshape(off_value, [1]), tf.reshape(on_value, [1])], 0)
    return tf.gather(values, original(on_value=1, off_value=0))
