import tensorflow as tf


def build(x: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"ones": tf.raw_ops.OnesLike(x=x)}
