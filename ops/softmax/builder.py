import tensorflow as tf


def build(logits: tf.Tensor, beta: float = 1) -> dict[str, tf.Tensor]:
    return {"softmax": tf.raw_ops.Softmax(logits=logits if beta == 1 else logits * beta)}
