import tensorflow as tf


def build(x: tf.Tensor, equation: str, y: tf.Tensor | None = None) -> dict[str, tf.Tensor]:
    return {"z": tf.raw_ops.Einsum(inputs=[x] if y is None else [x, y], equation=equation)}
