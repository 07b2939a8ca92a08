import tensorflow as tf


def build(x: tf.Tensor, shape: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.BroadcastTo(input=x, shape=shape)}
