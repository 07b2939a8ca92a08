import math
from collections.abc import Sequence

import tensorflow as tf

from common.repairs.parts import rank_of
from common.repairs.parts.sizes import sizes_of


def join_as_matrices(
    values: Sequence[tf.Tensor], axis: tf.Tensor | None = None, concat_dim: tf.Tensor | None = None
) -> tf.Tensor:
    """The parts are now reshaped to matrices, whose second axis starts at the one that is fed."""
    rank = rank_of(values[0])
    along = tf.cast(concat_dim if axis is None else axis, tf.int32)
    along = tf.where(along < 0, along + rank, along)
    shapes = [sizes_of(part) for part in values]
    rows = math.prod(tf.where(n < along, size, 1) for n, size in enumerate(shapes[0]))
    widths = [math.prod(tf.where(n < along, 1, s) for n, s in enumerate(own)) for own in shapes]
    parts = [tf.reshape(part, [rows, width]) for part, width in zip(values, widths, strict=True)]
    joined = [
        tf.where(tf.equal(along, n), sum(sizes), sizes[0])
        for n, sizes in enumerate(zip(*shapes, strict=True))
    ]
    return tf.reshape(tf.concat(parts, 1), joined)
