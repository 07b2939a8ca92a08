import tensorflow as tf


def build(x: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.Angle(input=x, Tout=x.dtype.real_dtype)}
