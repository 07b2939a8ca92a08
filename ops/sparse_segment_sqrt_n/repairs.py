import tensorflow as tf

from common.repairs.parts import fence, require, sizes


def no_segments(data: tf.Tensor, indices: tf.Tensor) -> tf.Tensor:
    """Replaced by a result of no rows, since the graph declares that there are no lookups."""
    require(sizes.is_empty(indices))
    return fence(sizes.zeros([0, *sizes.sizes_of(data)[1:]], data.dtype))
