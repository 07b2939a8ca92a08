import tensorflow as tf


def build(features: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"activations": tf.raw_ops.Softsign(features=features)}
