import tensorflow as tf


def build(x: tf.Tensor, begin: tf.Tensor, size: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.Slice(input=x, begin=begin, size=size)}
