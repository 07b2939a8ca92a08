import tensorflow as tf


def build(x: tf.Tensor, lower: tf.Tensor, upper: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"band": tf.raw_ops.MatrixBandPart(input=x, num_lower=lower, num_upper=upper)}
