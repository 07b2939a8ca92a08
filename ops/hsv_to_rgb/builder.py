import tensorflow as tf


def build(images: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"rgb": tf.raw_ops.HSVToRGB(images=images)}
