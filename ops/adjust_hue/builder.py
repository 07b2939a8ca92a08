import tensorflow as tf


def build(images: tf.Tensor, delta: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"adjusted": tf.raw_ops.AdjustHue(images=images, delta=delta)}
