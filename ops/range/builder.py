import tensorflow as tf


def build(start: tf.Tensor, limit: tf.Tensor, delta: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"sequence": tf.raw_ops.Range(start=start, limit=limit, delta=delta)}
