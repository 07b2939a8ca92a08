import tensorflow as tf


def build(x: tf.Tensor, block_shape: tf.Tensor, paddings: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.SpaceToBatchND(input=x, block_shape=block_shape, paddings=paddings)}
