import math

import tensorflow as tf

from common.repairs.parts import constant_of, require
from common.repairs.parts.places import rows_at
from common.repairs.parts.sizes import sizes_of


def gather_from_middle(
    params: tf.Tensor, indices: tf.Tensor, axis: tf.Tensor | None = None, batch_dims: int = 0
) -> tf.Tensor:
    """The tensor is now reshaped to three axes, of which the middle one is the one that is fed."""
    require(axis is not None and batch_dims == 0)
    sizes, picked = sizes_of(params), sizes_of(indices)
    along = tf.cast(axis, tf.int32)
    along = tf.where(along < 0, along + len(sizes), along)
    parts = [
        math.prod(tf.where(compare(n, along), size, 1) for n, size in enumerate(sizes))
        for compare in (tf.less, tf.equal, tf.greater)
    ]
    gathered = tf.gather(
        tf.reshape(params, parts), tf.reshape(indices, [math.prod(picked)]), axis=1
    )
    shapes = [[*sizes[:n], *picked, *sizes[n + 1 :]] for n in range(len(sizes))]
    shape = [tf.gather(tf.stack(choices), along) for choices in zip(*shapes, strict=True)]
    return tf.reshape(gathered, shape)


def drop_batch_of_one(
    params: tf.Tensor, indices: tf.Tensor, axis: tf.Tensor | None = None, batch_dims: int = 0
) -> tf.Tensor:
    """It now gathers without the batch of one, which is put back afterwards."""
    require(batch_dims and params.shape.is_fully_defined() and indices.shape.is_fully_defined())
    sizes, picked = sizes_of(params), sizes_of(indices)
    along = int(constant_of(axis)) % len(sizes)
    require(math.prod(sizes[:along]) == 1)
    gathered = rows_at(tf.reshape(params, sizes[along:]), tf.reshape(indices, [math.prod(picked)]))
    return tf.reshape(gathered, [*sizes[:along], *picked[batch_dims:], *sizes[along + 1 :]])
