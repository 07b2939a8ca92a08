"""Reads and writes rows by their index, also where indices repeat or there are none."""

import tensorflow as tf

from common.repairs.parts import fence, require
from common.repairs.sizes import Size, is_empty, sizes_of, zeros


def rows_at(x: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
    """A Gather along the first axis, which also takes empty tensors."""
    if is_empty(x) or is_empty(rows):
        return zeros([*sizes_of(rows), *sizes_of(x)[1:]], x.dtype)
    return tf.gather(x, rows)


def segment_count(ids: tf.Tensor) -> tf.Tensor:
    """One more than the largest of a vector of ids, and 0 if there are none."""
    return tf.reduce_max(tf.concat([tf.cast(ids, tf.int32), [-1]], 0)) + 1


def segment_sums(rows: tf.Tensor, ids: tf.Tensor, count: Size) -> tf.Tensor:
    """The ids are a vector, in any order, and each is below the count."""
    require(not rows.dtype.is_complex)
    sums = zeros([count, *sizes_of(rows)[1:]], rows.dtype)
    if is_empty(sums) or is_empty(rows):
        return fence(sums)
    return tf.tensor_scatter_nd_add(sums, tf.expand_dims(ids, 1), rows)
