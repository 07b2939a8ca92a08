import tensorflow as tf


def build(a: tf.Tensor, b: tf.Tensor, separator: str = "", rounds: int = 1) -> dict[str, tf.Tensor]:
    return {"joined": tf.raw_ops.StringJoin(inputs=[a, b, a] * rounds, separator=separator)}
