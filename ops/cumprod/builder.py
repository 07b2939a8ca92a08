import tensorflow as tf


def build(x: tf.Tensor, axis: tf.Tensor, **attrs: bool) -> dict[str, tf.Tensor]:
    return {"products": tf.raw_ops.Cumprod(x=x, axis=axis, **attrs)}
