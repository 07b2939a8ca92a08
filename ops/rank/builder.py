import tensorflow as tf


def build(x: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"rank": tf.raw_ops.Rank(input=x)}
