import tensorflow as tf


def build(images: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"hsv": tf.raw_ops.RGBToHSV(images=images)}
