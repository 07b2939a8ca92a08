import tensorflow as tf


def build(
    indices: tf.Tensor, depth: tf.Tensor, on: tf.Tensor, off: tf.Tensor, axis: int = -1
) -> dict[str, tf.Tensor]:
    hot = tf.raw_ops.OneHot(indices=indices, depth=depth, on_value=on, off_value=off, axis=axis)
    return {"hot": hot}
