import tensorflow as tf

from common.repairs.parts.places import segment_sums
from common.repairs.parts.sizes import Size, sizes_of


def fill_by_position(
    indices: tf.Tensor, values: tf.Tensor, dense_shape: tf.Tensor, default_value: tf.Tensor
) -> list[tf.Tensor]:
    """OpenVINO's op now only orders the entries by row, and other ops make the results."""
    rank = indices.shape[1] if indices.shape.rank else None
    rank = rank or (dense_shape.shape[0] if dense_shape.shape.rank else None)
    count, height = sizes_of(values)[0], tf.cast(dense_shape[0], tf.int32)
    first = tf.zeros([1, rank or tf.size(dense_shape)], tf.int64)
    indices = tf.concat([first, indices], 0)  # so that 0 is the position of the default
    rows = tf.cast(indices[1:, 0], tf.int32)
    new_rows, positions = _in_order(rows, count, height)
    columns = tf.gather(indices, positions)[:, 1:]
    return [
        tf.concat([tf.expand_dims(new_rows, 1), columns], 1),
        tf.gather(tf.concat([tf.reshape(default_value, [1]), values], 0), positions),
        tf.equal(segment_sums(tf.ones([count], tf.int32), rows, height), 0),
        tf.cast(segment_sums(tf.range(tf.size(positions)), positions, count + 1)[1:], tf.int64),
    ]


def _in_order(rows: tf.Tensor, count: Size, height: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The row of each new entry, and the position, from 1, of the old one that it is.

    OpenVINO sorts a row by column, so the positions stand in for the columns. One more entry, in a
    row of its own, keeps the tensor from being empty.
    """
    entries = tf.stack([tf.concat([rows, [height]], 0), tf.range(1, count + 2)], 1)
    filled = tf.raw_ops.SparseFillEmptyRows(
        indices=tf.cast(entries, tf.int64),
        values=tf.zeros([count + 1]),
        dense_shape=tf.cast(tf.stack([height + 1, count + 2]), tf.int64),
        default_value=0.0,
    ).output_indices
    return filled[:-1, 0], filled[:-1, 1]
