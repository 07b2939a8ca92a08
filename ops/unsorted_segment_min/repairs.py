import tensorflow as tf

from common.repairs.parts.scatters import unsorted


def scattered_minimum(
    data: tf.Tensor, segment_ids: tf.Tensor, num_segments: tf.Tensor
) -> tf.Tensor:
    """Replaced by a scatter that keeps the least of each segment's rows.

    An empty segment gets the largest number of its type, but no more than int32 or float32 holds.
    """
    most = min(data.dtype.max, (tf.float32 if data.dtype.is_floating else tf.int32).max)
    return unsorted(data, segment_ids, num_segments, most, "min")
