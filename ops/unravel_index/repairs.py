import tensorflow as tf

from common.repairs.parts import fence, require
from common.repairs.parts.division import truncated
from common.repairs.parts.sizes import is_empty


def divide_exactly(indices: tf.Tensor, dims: tf.Tensor) -> tf.Tensor:
    """Replaced by exact quotients and remainders, for every index that int32 holds."""
    require(dims.shape.is_fully_defined())
    if is_empty(indices):
        return fence(tf.zeros([dims.shape[0], 0], indices.dtype))
    places: list[tf.Tensor] = []
    for size in tf.unstack(dims)[:0:-1]:
        indices, place = truncated(indices, size)
        places.insert(0, place)
    return tf.stack([indices, *places])
