from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts import fence, require
from common.repairs.parts.folding import folded, halving
from common.repairs.parts.sizes import blank, is_empty, sizes_of


def binary_search(
    op: str, sorted_inputs: tf.Tensor, values: tf.Tensor, out_type: str,
    original: Callable[..., Any],
) -> tf.Tensor:  # fmt: skip
    """Replaced by a binary search. It holds for integers up to 2^24, and for 2^24 elements."""
    require(values.dtype.is_floating or values.dtype.is_integer)
    if is_empty(values):
        return blank(original())
    rows, length = sizes_of(sorted_inputs)
    flat, starts = tf.reshape(sorted_inputs, [-1]), folded(tf.range(rows)[:, None] * length)

    def step(passed: tf.Tensor, more: Any) -> tf.Tensor:
        tried = passed + more
        last = tf.gather(flat, starts + tf.minimum(tried, length) - 1)
        is_before = last < values if op == "LowerBound" else ~(values < last)
        return tf.where(is_before & (tried <= length), tried, passed)

    return tf.cast(halving(length, step, fence(tf.zeros_like(values, tf.int32))), out_type)
