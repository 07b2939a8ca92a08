import tensorflow as tf


def build(value: tf.Tensor, dims: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"filled": tf.raw_ops.Fill(dims=dims, value=value)}
