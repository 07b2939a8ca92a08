import tensorflow as tf


def build(x: tf.Tensor, to: str = "bool") -> dict[str, tf.Tensor]:
    return {"y": tf.where(tf.cast(x, to))}
