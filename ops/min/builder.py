import tensorflow as tf


def build(x: tf.Tensor, axes: tf.Tensor, keep_dims: bool = False) -> dict[str, tf.Tensor]:
    return {"least": tf.raw_ops.Min(input=x, axis=axes, keep_dims=keep_dims)}
