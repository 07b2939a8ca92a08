import tensorflow as tf


def build(x: tf.Tensor, op: str = "Reciprocal") -> dict[str, tf.Tensor]:
    return {"y": getattr(tf.raw_ops, op)(x=x)}
