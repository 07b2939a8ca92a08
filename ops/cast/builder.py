import tensorflow as tf


def build(x: tf.Tensor, to: str, truncate: bool = False) -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.Cast(x=x, DstT=to, Truncate=truncate)}
