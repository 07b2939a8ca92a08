import tensorflow as tf


def build(x: tf.Tensor, indices: tf.Tensor, axis: int = 1) -> dict[str, tf.Tensor]:
    return {"y": -tf.gather(tf.expand_dims(x, 1), indices, axis=axis)}
