import tensorflow as tf

from common.repairs.parts import fence, rank_of, require
from common.repairs.parts.sizes import is_empty, sizes_of, zeros


def stack_and_reshape(
    input_handle: tf.Tensor, element_shape: tf.Tensor, leading_dims: tf.Tensor, element_dtype: str
) -> list[tf.Tensor]:
    """The elements are now stacked, and the first two axes joined."""
    require(is_empty(leading_dims) and rank_of(element_shape) == 1)
    stacked = tf.raw_ops.TensorListStack(
        input_handle=input_handle, element_shape=element_shape, element_dtype=element_dtype
    )
    count, length, *rest = sizes_of(stacked)
    lengths = fence(tf.fill([count], tf.cast(length, tf.int64)))
    shape = [count * length, *rest]
    joined = fence(zeros(shape, stacked.dtype)) if is_empty(stacked) else tf.reshape(stacked, shape)
    return [joined, lengths]
