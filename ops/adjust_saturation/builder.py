import tensorflow as tf


def build(images: tf.Tensor, scale: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"adjusted": tf.raw_ops.AdjustSaturation(images=images, scale=scale)}
