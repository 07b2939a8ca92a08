import tensorflow as tf


def build(x: tf.Tensor, x_again: bool = False, **others: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"total": tf.raw_ops.AddN(inputs=[x, *others.values(), *[x] * x_again])}
