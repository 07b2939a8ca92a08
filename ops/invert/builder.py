import tensorflow as tf


def build(x: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.Invert(x=x)}
