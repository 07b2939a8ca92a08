import tensorflow as tf


def build(x: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.ComplexAbs(x=x, Tout=x.dtype.real_dtype)}
