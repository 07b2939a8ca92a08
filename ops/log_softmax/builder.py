import tensorflow as tf


def build(logits: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"logsoftmax": tf.raw_ops.LogSoftmax(logits=logits)}
