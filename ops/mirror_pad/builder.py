import tensorflow as tf


def build(x: tf.Tensor, paddings: tf.Tensor, mode: str) -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.MirrorPad(input=x, paddings=paddings, mode=mode)}
