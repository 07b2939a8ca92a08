import tensorflow as tf


def build(x: tf.Tensor, y: tf.Tensor, op: str = "Mod") -> dict[str, tf.Tensor]:
    return {"z": getattr(tf.raw_ops, op)(x=x, y=y)}
