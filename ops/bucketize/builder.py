import tensorflow as tf


def build(x: tf.Tensor, boundaries: list[float]) -> dict[str, tf.Tensor]:
    return {"buckets": tf.raw_ops.Bucketize(input=x, boundaries=boundaries)}
