import tensorflow as tf

from common.repairs.parts import can_be_fenced, fence, rank_of, require
from common.repairs.parts.sizes import sizes_of


def copy_scalar(input: tf.Tensor) -> tf.Tensor:
    """Replaced by a copy of the scalar."""
    require(rank_of(input) == 0)
    return fence(input)


def select_filler(
    input: tf.Tensor, paddings: tf.Tensor, constant_values: tf.Tensor | None = None
) -> tf.Tensor:
    """It now pads with zeros, and a Select puts the value in their place."""
    require(constant_values is not None and can_be_fenced(input) and rank_of(input))
    is_padding = tf.pad(tf.zeros(sizes_of(input), tf.int32), paddings, constant_values=1) > 0
    padded = tf.raw_ops.Pad(input=input, paddings=paddings)
    return tf.where(is_padding, constant_values, padded)


def pad_with_empty_string(input: tf.Tensor, paddings: tf.Tensor, op: str) -> tf.Tensor:
    """Replaced by a PadV2 with the empty string."""
    require(op == "Pad" and input.dtype == tf.string)
    return tf.raw_ops.PadV2(input=input, paddings=paddings, constant_values="")
