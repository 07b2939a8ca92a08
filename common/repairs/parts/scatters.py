"""Scatters that join each update with what is there, and the segment reductions made of them."""

from typing import Any

import tensorflow as tf

from common.repairs.parts import fence, openvino_op, rank_of, require
from common.repairs.parts.folding import folded
from common.repairs.parts.sizes import is_empty, sizes_of, zeros


def scattered(tensor: tf.Tensor, indices: tf.Tensor, updates: tf.Tensor, how: str) -> tf.Tensor:
    """`how` is none, sum, sub, prod, min or max. The last two pass over an update of NaN."""
    require(not tensor.dtype.is_complex and tensor.dtype != tf.string)
    if is_empty(updates):
        return fence(tensor)
    dtype = tensor.dtype
    if dtype.is_floating:  # the kernel would round to 16 bits at each step
        tensor, updates = tf.cast(tensor, tf.float32), tf.cast(updates, tf.float32)
    like = [tf.TensorSpec(tensor.shape, tensor.dtype)]
    made = openvino_op("opset15.ScatterNDUpdate", [tensor, indices, updates], like, reduction=how)
    return tf.cast(made[0], dtype)


def joined(start: tf.Tensor, indices: tf.Tensor, rows: tf.Tensor, how: str) -> tf.Tensor:
    """As `scattered`, but a NaN always shows. A minimum keeps only one that it starts from."""
    if how == "min" and rows.dtype.is_floating:
        nans = tf.where(tf.math.is_nan(rows), rows, zeros([], rows.dtype))
        start = scattered(start, indices, nans, "sub")
    return scattered(start, indices, rows, how)


def for_each_segment(data: tf.Tensor, ids: tf.Tensor, value: Any) -> tf.Tensor:
    """A row of this value for each segment, up to the last of the sorted ids."""
    count = tf.reduce_max(tf.concat([tf.cast(ids, tf.int32), [-1]], 0)) + 1
    return _filled([folded(count), *sizes_of(data)[1:]], value, data.dtype)


def unsorted(data: tf.Tensor, ids: tf.Tensor, count: tf.Tensor, start: Any, how: str) -> tf.Tensor:
    """Rows with a negative id go to one more segment, which is cut off."""
    row = sizes_of(data)[rank_of(ids) :]
    ids, count = tf.reshape(tf.cast(ids, tf.int32), [-1, 1]), folded(tf.cast(count, tf.int32))
    blank = _filled([folded(count + 1), *row], start, data.dtype)
    rows = tf.reshape(data, [sizes_of(ids)[0], *row])
    return joined(blank, tf.where(ids < 0, count, ids), rows, how)[:count]


def _filled(shape: list[Any], value: Any, dtype: tf.DType) -> tf.Tensor:
    """OpenVINO cannot read a bfloat16 constant that is stored as one value."""
    stored = tf.float32 if dtype == tf.bfloat16 else dtype
    return tf.cast(tf.fill(shape, tf.constant(value, stored)), dtype)
