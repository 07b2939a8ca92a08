import tensorflow as tf

from common.repairs.parts import rank_of
from common.repairs.parts.folding import folded
from common.repairs.parts.scatters import scattered
from common.repairs.parts.sizes import is_empty, sizes_of


def scattered_counts(
    input: tf.Tensor, size: tf.Tensor, weights: tf.Tensor, binary_output: bool
) -> tf.Tensor:
    """Replaced by a scatter into the bins. A negative id, which TensorFlow refuses, is left out."""
    ids = tf.cast(input if rank_of(input) == 2 else tf.reshape(input, [1, -1]), tf.int32)
    size, (rows, length) = folded(tf.cast(size, tf.int32)), sizes_of(ids)
    bins = tf.where((ids >= 0) & (ids < size), ids, size)  # one more bin takes the rest
    places = tf.stack([tf.broadcast_to(tf.range(rows)[:, None], [rows, length]), bins], -1)
    added = tf.ones([rows * length], weights.dtype)
    if not (binary_output or is_empty(weights)):  # open weights may yet be empty
        added = tf.concat([tf.reshape(weights, [-1]), added], 0)[: rows * length]
    zeros, added = tf.zeros([rows, size + 1], weights.dtype), tf.reshape(added, [rows, length])
    counts = scattered(zeros, places, added, "max" if binary_output else "sum")[:, :size]
    return counts if rank_of(input) == 2 else counts[0]
