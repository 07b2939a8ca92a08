import tensorflow as tf


def build(basename: tf.Tensor, shard: tf.Tensor, num_shards: tf.Tensor) -> dict[str, tf.Tensor]:
    name = tf.raw_ops.ShardedFilename(basename=basename, shard=shard, num_shards=num_shards)
    return {"name": name}
