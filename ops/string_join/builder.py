import tensorflow as tf


def build(a: tf.Tensor, b: tf.Tensor, separator: str = "") -> dict[str, tf.Tensor]:
    return {"joined": tf.raw_ops.StringJoin(inputs=[a, b, a], separator=separator)}
