import tensorflow as tf


def build(flat: tf.Tensor, sizes: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"places": tf.raw_ops.UnravelIndex(indices=flat, dims=sizes)}
