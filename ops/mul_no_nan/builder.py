import tensorflow as tf


def build(x: tf.Tensor, y: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"z": tf.raw_ops.MulNoNan(x=x, y=y)}
