import tensorflow as tf


def build(
    x: tf.Tensor, of: str = "sizes", less: int = 0, joined: bool = False, tap: bool = False
) -> dict[str, tf.Tensor]:
    inner = tf.raw_ops.Shape(input=x) if of == "sizes" else x
    inner = inner - less if less else inner
    inner = tf.concat([inner, tf.constant([-2], inner.dtype)], 0) if joined else inner
    return {"y": tf.abs(inner), "inner": inner} if tap else {"y": tf.abs(inner)}
