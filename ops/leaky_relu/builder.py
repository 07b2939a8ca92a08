import tensorflow as tf


def build(features: tf.Tensor, alpha: float = 0.2) -> dict[str, tf.Tensor]:
    return {"activations": tf.raw_ops.LeakyRelu(features=features, alpha=alpha)}
