import tensorflow as tf


def build(x: tf.Tensor, axis: tf.Tensor, output_type: str = "int64") -> dict[str, tf.Tensor]:
    return {"place": tf.raw_ops.ArgMin(input=x, dimension=axis, output_type=output_type)}
