import tensorflow as tf


def build(x: tf.Tensor, y: tf.Tensor, tolerance: float = 1e-5) -> dict[str, tf.Tensor]:
    return {"z": tf.raw_ops.ApproximateEqual(x=x, y=y, tolerance=tolerance)}
