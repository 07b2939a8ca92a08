import tensorflow as tf


def build(x: tf.Tensor, op: str = "IFFT") -> dict[str, tf.Tensor]:
    return {"y": getattr(tf.raw_ops, op)(input=x)}
