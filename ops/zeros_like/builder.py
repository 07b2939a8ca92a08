import tensorflow as tf


def build(x: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"zeros": tf.raw_ops.ZerosLike(x=x)}
