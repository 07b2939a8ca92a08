import tensorflow as tf


def build(x: tf.Tensor, shifts: tf.Tensor, axes: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.Roll(input=x, shift=shifts, axis=axes)}
