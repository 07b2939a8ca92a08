import tensorflow as tf

from common.repairs.parts.places import rows_at, segment_count, segment_sums


def gather_and_add(data: tf.Tensor, indices: tf.Tensor, segment_ids: tf.Tensor) -> tf.Tensor:
    """Replaced by a Gather, and a scatter that adds."""
    return segment_sums(rows_at(data, indices), segment_ids, segment_count(segment_ids))
