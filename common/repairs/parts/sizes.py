"""Sizes that may be open, and tensors of no elements."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from common.repairs.parts import fence, rank_of, require
from common.repairs.parts.division import truncated
from common.repairs.parts.folding import folded

Size = Any  # an int where the graph declares it, and otherwise an int32 scalar


def sizes_of(x: tf.Tensor) -> list[Size]:
    return [tf.shape(x)[n] if x.shape[n] is None else x.shape[n] for n in range(rank_of(x))]


def listed(vector: tf.Tensor) -> list[Size]:
    """The elements of a vector of static length, as ints if it is constant."""
    require(vector.shape.is_fully_defined())
    known = tf.get_static_value(folded(vector))
    if known is None:
        return list(tf.unstack(tf.cast(vector, tf.int32)))
    return [max(-tf.int32.max, min(int(each), tf.int32.max)) for each in known]


def choose(condition: Any, if_true: Size, if_false: Size) -> Size:
    if isinstance(condition, bool):
        return if_true if condition else if_false
    return tf.where(condition, if_true, if_false)


def whole_quotient(size: Size, divisor: Size) -> Size:
    if isinstance(size, int) and isinstance(divisor, int):
        return size // divisor
    return truncated(tf.convert_to_tensor(size), tf.convert_to_tensor(divisor))[0]


def regrouped(
    x: tf.Tensor, split: Sequence[Size], order: Sequence[int], joined: Sequence[Size]
) -> tf.Tensor:
    """Splits axes, puts them in another order, and joins them again."""
    if is_empty(x):
        return tf.reshape(x, joined)
    return tf.reshape(tf.transpose(tf.reshape(x, split), order), joined)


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
