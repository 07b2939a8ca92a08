import tensorflow as tf


def build(order: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"inverse": tf.raw_ops.InvertPermutation(x=order)}
