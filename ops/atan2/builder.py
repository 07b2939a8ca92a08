import tensorflow as tf


def build(y: tf.Tensor, x: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"z": tf.raw_ops.Atan2(y=y, x=x)}
