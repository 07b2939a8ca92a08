import tensorflow as tf


def build(x: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"loss": tf.raw_ops.L2Loss(t=x)}
