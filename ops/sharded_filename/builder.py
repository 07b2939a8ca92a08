import tensorflow as tf


def build(basename: tf.Tensor, shard: tf.Tensor, num_shards: tf.Tensor) -> dict[str, tf.Tensor]:
    name = tf.raw_ops.ShardedFilename(basename=basename, shard=shard, num_shards=num_shards)
    return {"name": tf.expand_dims(name, 0)}  # an output that is a bare constant is dropped
