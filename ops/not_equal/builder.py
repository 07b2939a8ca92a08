import tensorflow as tf


def build(
    x: tf.Tensor, y: tf.Tensor, incompatible_shape_error: bool = True
) -> dict[str, tf.Tensor]:
    return {"z": tf.raw_ops.NotEqual(x=x, y=y, incompatible_shape_error=incompatible_shape_error)}
