import tensorflow as tf


def build(
    x: tf.Tensor, sizes: list[int | None] | None = None, followed: bool = False
) -> dict[str, tf.Tensor]:
    y = tf.raw_ops.EnsureShape(input=x, shape=sizes)
    return {"y": tf.expand_dims(y, 0) if followed else y}
