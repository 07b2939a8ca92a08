import tensorflow as tf


def build(
    x: tf.Tensor, axis: tf.Tensor, exclusive: bool = False, reverse: bool = False
) -> dict[str, tf.Tensor]:
    return {"sums": tf.raw_ops.Cumsum(x=x, axis=axis, exclusive=exclusive, reverse=reverse)}
