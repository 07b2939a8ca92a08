import tensorflow as tf

from common.repairs.parts import fence, rank_of, require


def copy_scalar(input: tf.Tensor) -> tf.Tensor:
    """Replaced by a copy of the scalar."""
    require(rank_of(input) == 0)
    return fence(input)
