import tensorflow as tf


def build(x: tf.Tensor, ids: tf.Tensor, count: int) -> dict[str, tf.Tensor]:
    parts = tf.raw_ops.DynamicPartition(data=x, partitions=ids, num_partitions=count)
    return {f"part{number}": part for number, part in enumerate(parts)}
