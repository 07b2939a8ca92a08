import tensorflow as tf


def build(
    x: tf.Tensor, inner: tf.Tensor, perm: tf.Tensor, outer: tf.Tensor
) -> dict[str, tf.Tensor]:
    return {"y": tf.reshape(tf.transpose(tf.reshape(x, inner), perm), outer)}
