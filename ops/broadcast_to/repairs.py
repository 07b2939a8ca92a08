import tensorflow as tf

from common.repairs.parts import require
from common.repairs.parts.sizes import is_empty


def reshape_nothing(input: tf.Tensor, shape: tf.Tensor) -> tf.Tensor:
    """Replaced by a Reshape, since there is nothing to repeat."""
    require(is_empty(input))
    return tf.reshape(input, shape)
