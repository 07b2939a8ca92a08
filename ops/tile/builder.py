import tensorflow as tf


def build(x: tf.Tensor, multiples: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.Tile(input=x, multiples=multiples)}
