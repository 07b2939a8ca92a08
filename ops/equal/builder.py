import tensorflow as tf


def build(x: tf.Tensor, y: tf.Tensor, shape_error: bool = True) -> dict[str, tf.Tensor]:
    return {"equal": tf.raw_ops.Equal(x=x, y=y, incompatible_shape_error=shape_error)}
