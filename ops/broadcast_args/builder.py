import tensorflow as tf


def build(first: tf.Tensor, second: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"sizes": tf.raw_ops.BroadcastArgs(s0=first, s1=second)}
