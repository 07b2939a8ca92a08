import tensorflow as tf

from common.repairs.parts import require
from common.repairs.parts.sizes import is_empty, sizes_of


def reshape_nothing(diagonal: tf.Tensor) -> tf.Tensor:
    """Replaced by a Reshape, since there are no elements."""
    require(is_empty(diagonal))
    sizes = sizes_of(diagonal)
    return tf.reshape(diagonal, [*sizes, sizes[-1]])
