import tensorflow as tf


def build(x: tf.Tensor, op: str = "Diag") -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.Diag(diagonal=x) if op == "Diag" else tf.raw_ops.DiagPart(input=x)}
