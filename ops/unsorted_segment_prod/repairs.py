import tensorflow as tf

from common.repairs.parts.scatters import unsorted


def scattered_product(
    data: tf.Tensor, segment_ids: tf.Tensor, num_segments: tf.Tensor
) -> tf.Tensor:
    """Replaced by a scatter that multiplies each segment's rows."""
    return unsorted(data, segment_ids, num_segments, 1, "prod")
