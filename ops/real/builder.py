import tensorflow as tf


def build(x: tf.Tensor, joined: bool = False) -> dict[str, tf.Tensor]:
    x = tf.expand_dims(x, 0) if joined else x
    return {"y": tf.raw_ops.Real(input=x, Tout=x.dtype.real_dtype)}
