import tensorflow as tf


def build(
    x: tf.Tensor,
    sizes: tf.Tensor | None = None,
    new_axis: int = 2,
    axis: int = 1,
    keepdims: bool = False,
) -> dict[str, tf.Tensor]:
    expanded = tf.expand_dims(x, new_axis) if sizes is None else tf.reshape(x, sizes)
    return {"y": tf.reduce_sum(expanded, axis, keepdims)}
