import tensorflow as tf


def build(diagonal: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"matrix": tf.raw_ops.MatrixDiag(diagonal=diagonal)}
