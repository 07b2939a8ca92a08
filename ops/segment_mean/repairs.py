import tensorflow as tf

from common.repairs.parts import rank_of, require
from common.repairs.parts.division import truncated
from common.repairs.parts.scatters import for_each_segment, scattered


def sum_over_count(data: tf.Tensor, segment_ids: tf.Tensor) -> tf.Tensor:
    """Replaced by scatters that add and count each segment's rows, for floats, int32 and int64."""
    require(data.dtype.is_floating or data.dtype in (tf.int32, tf.int64))
    dtype = tf.float32 if data.dtype.is_floating else tf.int32
    total, count = (
        scattered(for_each_segment(x, segment_ids, 0), segment_ids[:, None], x, "sum")
        for x in (tf.cast(data, dtype), tf.ones_like(segment_ids, dtype))
    )
    count = tf.reshape(tf.maximum(count, 1), [-1, *[1] * (rank_of(data) - 1)])
    return tf.cast(total / count if dtype.is_floating else truncated(total, count)[0], data.dtype)
