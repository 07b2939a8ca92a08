import tensorflow as tf


def build(
    x: tf.Tensor, begin: tf.Tensor, end: tf.Tensor, strides: tf.Tensor, **masks: int
) -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.StridedSlice(input=x, begin=begin, end=end, strides=strides, **masks)}
