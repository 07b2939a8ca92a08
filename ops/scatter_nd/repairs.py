import tensorflow as tf

from common.repairs.parts import can_be_fenced, require
from common.repairs.parts.sizes import zeros


def add_to_zeros(
    indices: tf.Tensor, updates: tf.Tensor, shape: tf.Tensor, bad_indices_policy: str = ""
) -> tf.Tensor:
    """Replaced by a scatter that adds the updates to zeros."""
    require(bad_indices_policy != "IGNORE" and can_be_fenced(updates))
    addends = tf.cast(updates, tf.int32) if updates.dtype.is_bool else updates
    sums = tf.tensor_scatter_nd_add(zeros(shape, addends.dtype), indices, addends)
    return sums > 0 if updates.dtype.is_bool else sums
