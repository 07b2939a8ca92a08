import tensorflow as tf


def build(start: tf.Tensor, stop: tf.Tensor, num: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"sequence": tf.raw_ops.LinSpace(start=start, stop=stop, num=num)}
