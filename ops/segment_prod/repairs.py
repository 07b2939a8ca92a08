import tensorflow as tf

from common.repairs.parts.scatters import for_each_segment, scattered


def scattered_product(data: tf.Tensor, segment_ids: tf.Tensor) -> tf.Tensor:
    """Replaced by a scatter that multiplies each segment's rows."""
    return scattered(for_each_segment(data, segment_ids, 1), segment_ids[:, None], data, "prod")
