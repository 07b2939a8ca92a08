import tensorflow as tf


def build(x: tf.Tensor, followed: bool = False) -> dict[str, tf.Tensor]:
    y = tf.raw_ops.PreventGradient(input=x)
    return {"y": tf.expand_dims(y, 0) if followed else y}
