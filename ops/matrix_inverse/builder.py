import tensorflow as tf


def build(x: tf.Tensor, adjoint: bool = False) -> dict[str, tf.Tensor]:
    return {"inverse": tf.raw_ops.MatrixInverse(input=x, adjoint=adjoint)}
