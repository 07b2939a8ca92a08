"""What reductions share: noticing NaN and infinity, and taking axes that are fed or absent."""

import math

import tensorflow as tf

from common.repairs.parts import fence, rank_of, require
from common.repairs.parts.floats import as_float32


def marking_extremes(
    result: tf.Tensor, x: tf.Tensor, axes: tf.Tensor, keep_dims: bool, start: float
) -> tf.Tensor:
    """Of a Max or a Min: NaN if any element is, and `start` if there is no other element."""
    x = as_float32(x)
    kinds = tf.where(tf.math.is_nan(x), 2.0, tf.where(tf.equal(x, start), 0.0, 1.0))
    highest = tf.reduce_max(kinds, axes, keep_dims)
    return _or_else(result, tf.equal(highest, 1), tf.where(highest < 1, start, math.nan))


def marking_undefined_rows(result: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
    """Of a softmax: NaN throughout each row whose highest score is not finite."""
    axes, logits = tf.constant(-1), as_float32(logits)
    highest = marking_extremes(tf.reduce_max(logits, axes, True), logits, axes, True, -math.inf)
    return _or_else(result, tf.abs(highest) < math.inf, tf.constant(math.nan))


def _or_else(result: tf.Tensor, holds: tf.Tensor, special: tf.Tensor) -> tf.Tensor:
    """In float32, since OpenVINO cannot read a bfloat16 constant."""
    return tf.cast(tf.where(holds, as_float32(result), special), result.dtype)


def over_no_axes(x: tf.Tensor, axes: tf.Tensor) -> tf.Tensor:
    require(axes.shape.num_elements() == 0)
    return fence(x)


def around_axis(x: tf.Tensor, axis: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """x in three axes, with the fed one in the middle, and its own shape without that axis."""
    rank, shape, axis = rank_of(x), tf.shape(x), tf.cast(axis, tf.int32)
    if rank == 1:
        return tf.reshape(x, [1, -1, 1]), tf.zeros([0], tf.int32)
    axis = tf.where(axis < 0, axis + rank, axis)
    before = math.prod(tf.where(n < axis, shape[n], 1) for n in range(rank))
    after = math.prod(tf.where(axis < n, shape[n], 1) for n in range(rank))
    kept = tf.where(tf.range(rank - 1) < axis, shape[:-1], shape[1:])
    return tf.reshape(x, [before, tf.gather(shape, axis), after]), kept
