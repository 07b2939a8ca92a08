import tensorflow as tf


def build(text: tf.Tensor, num_buckets: int) -> dict[str, tf.Tensor]:
    return {"buckets": tf.raw_ops.StringToHashBucketFast(input=text, num_buckets=num_buckets)}
