import tensorflow as tf

from common.repairs.parts.places import rows_at, segment_sums


def add_scaled_rows(
    a_indices: tf.Tensor,
    a_values: tf.Tensor,
    a_shape: tf.Tensor,
    b: tf.Tensor,
    adjoint_a: bool,
    adjoint_b: bool,
) -> tf.Tensor:
    """Each entry now scales a row of the dense matrix, and those rows are added up."""
    outer, inner = (1, 0) if adjoint_a else (0, 1)
    rows = rows_at(tf.transpose(b, [1, 0]) if adjoint_b else b, a_indices[:, inner])
    scaled = rows * tf.expand_dims(a_values, 1)
    return segment_sums(scaled, a_indices[:, outer], tf.cast(a_shape[outer], tf.int32))
