from collections.abc import Callable
from typing import Any

import tensorflow as tf


def read_idx(original: Callable[..., Any]) -> list[tf.Tensor]:
    """Its results are now cut to the length that idx gives, so that idx is read."""
    y, idx, *count = original()
    length = tf.reduce_max(tf.concat([tf.cast(idx, tf.int32), [-1]], 0)) + 1
    return [y[:length], idx, *(each[:length] for each in count)]
