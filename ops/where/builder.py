import tensorflow as tf


def build(condition: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"places": tf.raw_ops.Where(condition=condition)}
