import tensorflow as tf


def build(logits: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"softmax": tf.raw_ops.Softmax(logits=logits)}
