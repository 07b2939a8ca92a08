import tensorflow as tf


def build(x: tf.Tensor, block_shape: tf.Tensor, crops: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.BatchToSpaceND(input=x, block_shape=block_shape, crops=crops)}
