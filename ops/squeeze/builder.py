import tensorflow as tf


def build(x: tf.Tensor, axis: list[int] | None = None) -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.Squeeze(input=x, axis=axis or [])}
