import tensorflow as tf


def build(x: tf.Tensor, y: tf.Tensor, op: str = "AddV2") -> dict[str, tf.Tensor]:
    return {"z": getattr(tf.raw_ops, op)(x=x, y=y)}
