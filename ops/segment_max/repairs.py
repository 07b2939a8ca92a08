import math

import tensorflow as tf

from common.repairs.parts import fence
from common.repairs.parts.places import segment_count, segment_maxima, segment_sums
from common.repairs.parts.sizes import is_empty, sizes_of, zeros


def scatter_largest(data: tf.Tensor, segment_ids: tf.Tensor) -> tf.Tensor:
    """Replaced by a scatter that keeps the largest value, or a NaN."""
    count, (length, *rest) = segment_count(segment_ids), sizes_of(data)
    lowest = -math.inf if data.dtype.is_floating else max(data.dtype.min, tf.int32.min)
    is_used = segment_sums(tf.ones([length], tf.int32), segment_ids, count) > 0
    starts = tf.cast(tf.where(is_used, lowest, 0), data.dtype)
    start = tf.broadcast_to(tf.reshape(starts, [count, *[1] * len(rest)]), [count, *rest])
    return (
        fence(zeros([count, *rest], data.dtype))
        if is_empty(data)
        else segment_maxima(data, segment_ids, start)
    )
