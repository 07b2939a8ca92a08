"""Reads and writes rows by their index, also where indices repeat or there are none."""

import math
from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import fence, openvino_op, rank_of, require
from common.repairs.parts.sizes import Size, is_empty, sizes_of, zeros


def rows_at(x: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
    """A Gather along the first axis, which also takes empty tensors."""
    if is_empty(x) or is_empty(rows):
        return fence(zeros([*sizes_of(rows), *sizes_of(x)[1:]], x.dtype))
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


def flat_rows(data: tf.Tensor, ids: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The ids as a vector, and the data with one row for each."""
    count, rest = math.prod(sizes_of(ids)), sizes_of(data)[rank_of(ids) :]
    return tf.reshape(data, [count, *rest]), tf.reshape(ids, [count])


def segment_maxima(rows: tf.Tensor, ids: tf.Tensor, start: tf.Tensor) -> tf.Tensor:
    """Each row of `start`, raised by the rows that have its number for an id. NaN is kept."""
    if is_empty(rows) or is_empty(start):
        return fence(start)
    sizes = sizes_of(rows)
    places = tf.reshape(tf.cast(ids, tf.int32), [sizes[0], *[1] * len(sizes[1:])])
    [largest] = openvino_op(
        "opset12.ScatterElementsUpdate",
        [start, tf.broadcast_to(places, sizes), rows, tf.constant(0)],
        [tf.TensorSpec(start.shape, start.dtype)],
        reduction="max",
        use_init_val=True,
    )
    if not rows.dtype.is_floating:
        return largest
    are_nan = tf.cast(tf.math.is_nan(tf.cast(rows, tf.float32)), tf.int32)
    has_nan = segment_sums(are_nan, ids, sizes_of(start)[0]) > 0
    return tf.where(has_nan, tf.cast(fence(tf.constant(math.nan)), rows.dtype), largest)


def last_writers(places: tf.Tensor, count: Size) -> tf.Tensor:
    """For each of so many places, its last position in the vector, or -1 if it is not there."""
    return segment_maxima(tf.range(sizes_of(places)[0]), places, tf.fill([count], -1))


def moved_by_place(x: tf.Tensor, move: Callable[[tf.Tensor], tf.Tensor]) -> tf.Tensor:
    """Has an op move the numbers of the elements, and gathers those. Gather takes any type."""
    sizes = sizes_of(x)
    count = math.prod(sizes)
    return tf.gather(tf.reshape(x, [count]), move(tf.reshape(tf.range(count), sizes)))
