import tensorflow as tf

from common.repairs.parts import fence, require
from common.repairs.parts.sizes import is_empty


def add_entries(a_indices: tf.Tensor, a_values: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
    """Replaced by a scatter that adds each entry to the dense tensor."""
    require(not b.dtype.is_complex)
    return fence(b) if is_empty(b) else tf.tensor_scatter_nd_add(b, a_indices, a_values)
