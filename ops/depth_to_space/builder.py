import tensorflow as tf


def build(x: tf.Tensor, block_size: int, data_format: str = "NHWC") -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.DepthToSpace(input=x, block_size=block_size, data_format=data_format)}
