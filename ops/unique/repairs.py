from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts.places import segment_count
from common.repairs.parts.sizes import zeros


def read_idx(original: Callable[..., Any]) -> list[tf.Tensor]:
    """Its results are now cut to the length that idx gives, so that idx is read."""
    y, idx, *count = original()
    length = segment_count(idx)
    return [y[:length], idx, *(each[:length] for each in count)]


def append_zero(original: Callable[..., Any], x: tf.Tensor) -> list[tf.Tensor]:
    """A zero is now appended so that the input is never empty, and is taken out of the results."""
    y, idx, *count = original(x=tf.concat([x, zeros([1], x.dtype)], 0))
    length = segment_count(idx[:-1])
    extra = tf.cast(tf.equal(tf.range(length), tf.cast(idx[-1], tf.int32)), idx.dtype)
    return [y[:length], idx[:-1], *(each[:length] - extra for each in count)]
