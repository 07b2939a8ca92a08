import tensorflow as tf


def build(x: tf.Tensor, low: tf.Tensor, high: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.ClipByValue(t=x, clip_value_min=low, clip_value_max=high)}
