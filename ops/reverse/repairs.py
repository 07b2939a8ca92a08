import numpy as np
import tensorflow as tf

from common.repairs.parts import can_be_fenced, fence
from common.repairs.parts.sizes import is_empty, sizes_of


def reverse_axis_by_axis(
    tensor: tf.Tensor, axis: tf.Tensor | None = None, dims: tf.Tensor | None = None
) -> tf.Tensor:
    """It now reverses one axis at a time, by a Gather."""
    sizes = sizes_of(tensor)
    if not is_empty(tensor) and not is_empty(dims if axis is None else axis):
        for n, size in enumerate(sizes):
            is_named = dims[n] if dims is not None else _is_among(axis, n, len(sizes))
            if tf.get_static_value(is_named) != np.False_:
                places = tf.range(size)
                tensor = tf.gather(tensor, tf.where(is_named, size - 1 - places, places), axis=n)
    return fence(tensor) if can_be_fenced(tensor) else tensor


def _is_among(axes: tf.Tensor, axis: int, rank: int) -> tf.Tensor:
    known = tf.get_static_value(axes)
    if known is not None:
        return tf.constant(axis in known % rank)
    axes = tf.concat([tf.cast(axes, tf.int32), [rank]], 0)  # so that it is never empty
    return tf.reduce_any(tf.equal(axes, axis) | tf.equal(axes, axis - rank))
