import tensorflow as tf


def build(weights: tf.Tensor, ids: tf.Tensor, size: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"bins": tf.raw_ops.Bincount(arr=ids, size=size, weights=weights)}
