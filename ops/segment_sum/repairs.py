import tensorflow as tf

from common.repairs.parts.places import segment_count, segment_sums


def scatter_rows(data: tf.Tensor, segment_ids: tf.Tensor) -> tf.Tensor:
    """Replaced by a scatter that adds."""
    return segment_sums(data, segment_ids, segment_count(segment_ids))
