import tensorflow as tf


def build(
    like: tf.Tensor, sizes: tf.Tensor | None = None, seed: int = 0, seed2: int = 0,
    twice: bool = False,
) -> dict[str, tf.Tensor]:  # fmt: skip
    """`like` gives the type, and without `sizes` the shape too, as in a dropout layer."""
    shape = tf.shape(like) if sizes is None else sizes

    def draw() -> tf.Tensor:
        return tf.raw_ops.RandomUniform(shape=shape, dtype=like.dtype, seed=seed, seed2=seed2)

    return {"y": tf.stack([draw(), draw()]) if twice else draw()}
