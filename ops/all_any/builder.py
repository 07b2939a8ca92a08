import tensorflow as tf


def build(
    x: tf.Tensor, axes: tf.Tensor, op: str = "All", keep_dims: bool = False
) -> dict[str, tf.Tensor]:
    return {"y": getattr(tf.raw_ops, op)(input=x, axis=axes, keep_dims=keep_dims)}
