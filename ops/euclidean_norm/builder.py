import tensorflow as tf


def build(x: tf.Tensor, axes: tf.Tensor, keep_dims: bool = False) -> dict[str, tf.Tensor]:
    return {"norm": tf.raw_ops.EuclideanNorm(input=x, axis=axes, keep_dims=keep_dims)}
