import tensorflow as tf


def build(x: tf.Tensor, axis: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.ExpandDims(input=x, axis=axis)}
