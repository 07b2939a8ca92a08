import math

import tensorflow as tf

from common.repairs.parts import fence, require
from common.repairs.parts.division import truncated
from common.repairs.parts.sizes import is_empty


def renumber(
    input_indices: tf.Tensor, input_shape: tf.Tensor, new_shape: tf.Tensor
) -> list[tf.Tensor]:
    """The indices are now worked out for the new shape. Unless the shape stays as it is, this
    holds for tensors of fewer than 2^31 places."""
    old, wanted = _unstacked(input_shape), _unstacked(new_shape)
    flat = input_indices[:, 0]
    for axis, size in enumerate(old[1:], 1):
        flat = flat * size + input_indices[:, axis]
    given = math.prod(tf.where(size < 0, tf.ones_like(size), size) for size in wanted)
    inferred, _ = truncated(math.prod(old), _not_zero(given))
    new = [tf.where(size < 0, inferred, size) for size in wanted]
    columns: list[tf.Tensor] = []
    for size in new[:0:-1]:
        flat, column = truncated(flat, _not_zero(size))
        columns.insert(0, column)
    indices, shape = tf.stack([flat, *columns], 1), tf.stack(new)
    if len(old) == len(new):  # feature columns reshape so, whatever their size
        stays = tf.reduce_all((new_shape < 0) | tf.equal(fence(new_shape - input_shape), 0))
        indices, shape = (
            tf.where(stays, input_indices, indices),
            tf.where(stays, input_shape, shape),
        )
    if is_empty(input_indices):
        indices = fence(tf.zeros([0, len(new)], tf.int64))
    return [indices, fence(shape)]


def _unstacked(shape: tf.Tensor) -> list[tf.Tensor]:
    require(shape.shape.is_fully_defined() and shape.shape[0])
    return list(tf.unstack(shape))


def _not_zero(size: tf.Tensor) -> tf.Tensor:
    return tf.where(size < 1, tf.ones_like(size), size)
