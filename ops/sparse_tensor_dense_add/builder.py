import tensorflow as tf


def build(
    dense: tf.Tensor, entries: tf.Tensor, indices: tf.Tensor, sizes: tf.Tensor
) -> dict[str, tf.Tensor]:
    total = tf.raw_ops.SparseTensorDenseAdd(
        a_indices=indices, a_values=entries, a_shape=sizes, b=dense
    )
    return {"total": total}
