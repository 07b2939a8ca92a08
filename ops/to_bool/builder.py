import tensorflow as tf


def build(x: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"truth": tf.raw_ops.ToBool(input=x)}
