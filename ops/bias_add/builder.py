import tensorflow as tf


def build(x: tf.Tensor, bias: tf.Tensor, data_format: str = "NHWC") -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.BiasAdd(value=x, bias=bias, data_format=data_format)}
