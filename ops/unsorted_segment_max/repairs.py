import tensorflow as tf

from common.repairs.parts.places import flat_rows, segment_maxima
from common.repairs.parts.sizes import sizes_of


def scatter_largest(data: tf.Tensor, segment_ids: tf.Tensor, num_segments: tf.Tensor) -> tf.Tensor:
    """Replaced by a scatter that keeps the largest value, or a NaN."""
    rows, ids = flat_rows(data, tf.cast(segment_ids, tf.int32))
    count = tf.cast(num_segments, tf.int32)
    lowest = tf.constant(
        float(data.dtype.min) if data.dtype.is_floating else data.dtype.min,
        tf.float32 if data.dtype == tf.bfloat16 else data.dtype,
    )
    # The rows of negative ids go to one more segment, which is cut off.
    start = tf.cast(tf.fill([count + 1, *sizes_of(rows)[1:]], lowest), data.dtype)
    ids = tf.where(ids < 0, count, ids)
    # Backwards, since of 0 and -0 TensorFlow keeps the later one.
    return segment_maxima(rows[::-1], ids[::-1], start)[:-1]
