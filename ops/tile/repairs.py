import tensorflow as tf

from common.repairs.parts import fence, rank_of

_AXES_AT_ONCE = 3


def tile_in_steps(input: tf.Tensor, multiples: tf.Tensor) -> tf.Tensor:
    """It now repeats at most three axes at a time, with one multiple for each of the input's."""
    rank = rank_of(input)
    if rank == 0:
        return fence(input)
    multiples = tf.reshape(multiples, [rank])
    for first in range(0, rank, _AXES_AT_ONCE):
        are_due = [first <= axis < first + _AXES_AT_ONCE for axis in range(rank)]
        input = tf.tile(input, tf.where(are_due, multiples, tf.ones_like(multiples)))
    return input
