import tensorflow as tf


def build(
    entries: tf.Tensor, rows: tf.Tensor, sizes: tf.Tensor, default: tf.Tensor, kinds: list[str],
    outer: tf.Tensor | None = None,
) -> dict[str, tf.Tensor]:  # fmt: skip
    dense = tf.raw_ops.RaggedTensorToTensor(
        shape=sizes,
        values=entries,
        default_value=default,
        row_partition_tensors=[rows] if outer is None else [outer, rows],
        row_partition_types=kinds,
    )
    return {"dense": dense}
