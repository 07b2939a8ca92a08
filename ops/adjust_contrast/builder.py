import tensorflow as tf


def build(images: tf.Tensor, contrast_factor: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"adjusted": tf.raw_ops.AdjustContrastv2(images=images, contrast_factor=contrast_factor)}
