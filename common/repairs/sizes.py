"""Sizes that may be open, and tensors of no elements."""

from typing import Any

import tensorflow as tf

from common.repairs.parts import fence, rank_of, require

Size = Any  # an int where the graph declares it, and otherwise an int32 scalar


def sizes_of(x: tf.Tensor) -> list[Size]:
    return [tf.shape(x)[n] if x.shape[n] is None else x.shape[n] for n in range(rank_of(x))]


def zeros(shape: Any, dtype: tf.DType) -> tf.Tensor:
    """OpenVINO cannot read a bfloat16 constant that is stored as one value."""
    return tf.cast(tf.zeros(shape), dtype) if dtype == tf.bfloat16 else tf.zeros(shape, dtype)


def is_empty(x: tf.Tensor) -> bool:
    """Whether the graph declares it so. Many kernels crash as they are compiled for such a one."""
    return x.shape.rank is not None and 0 in x.shape.as_list()


def blank(like: tf.Tensor) -> tf.Tensor:
    """An empty tensor of the same static shape. Unfenced, a constant output would be dropped."""
    require(is_empty(like) and like.shape.is_fully_defined())
    return fence(zeros(like.shape, like.dtype))
