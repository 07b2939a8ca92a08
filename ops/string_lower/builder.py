import tensorflow as tf


def build(text: tf.Tensor, encoding: str = "") -> dict[str, tf.Tensor]:
    return {"lower": tf.raw_ops.StringLower(input=text, encoding=encoding)}
