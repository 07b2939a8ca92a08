import tensorflow as tf


def build(x: tf.Tensor, op: str = "CheckNumerics", followed: bool = False) -> dict[str, tf.Tensor]:
    y = getattr(tf.raw_ops, op)(tensor=x, message="x is not finite")
    return {"y": tf.expand_dims(y, 0) if followed else y}
