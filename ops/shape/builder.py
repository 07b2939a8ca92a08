import tensorflow as tf


def build(x: tf.Tensor, out_type: str = "int32") -> dict[str, tf.Tensor]:
    return {"sizes": tf.raw_ops.Shape(input=x, out_type=out_type)}
