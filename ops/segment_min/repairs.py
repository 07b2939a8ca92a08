import tensorflow as tf

from common.repairs.parts.scatters import for_each_segment, joined, scattered


def scattered_minimum(data: tf.Tensor, segment_ids: tf.Tensor) -> tf.Tensor:
    """Replaced by a scatter that keeps the least of each segment's rows."""
    zeros, places = for_each_segment(data, segment_ids, 0), segment_ids[:, None]
    start = scattered(zeros, places, data, "none")  # any of its rows, or 0 if it has none
    return joined(start, places, data, "min")
