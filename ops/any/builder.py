import tensorflow as tf


def build(x: tf.Tensor, axes: tf.Tensor, keep_dims: bool = False) -> dict[str, tf.Tensor]:
    return {"some": tf.raw_ops.Any(input=x, axis=axes, keep_dims=keep_dims)}
