import tensorflow as tf


def build(x: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.Log1p(x=x)}
