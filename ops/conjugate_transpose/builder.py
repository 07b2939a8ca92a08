import tensorflow as tf


def build(x: tf.Tensor, perm: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.ConjugateTranspose(x=x, perm=perm)}
