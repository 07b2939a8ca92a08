import tensorflow as tf


def build(
    like: tf.Tensor, minval: tf.Tensor, maxval: tf.Tensor, sizes: tf.Tensor | None = None,
    seed: int = 0, seed2: int = 0,
) -> dict[str, tf.Tensor]:  # fmt: skip
    shape = tf.shape(like) if sizes is None else sizes
    limits = dict(minval=minval, maxval=maxval)
    return {"y": tf.raw_ops.RandomUniformInt(shape=shape, **limits, seed=seed, seed2=seed2)}
