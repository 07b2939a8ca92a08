import tensorflow as tf


def build(x: tf.Tensor, num: int, axis: int = 0) -> dict[str, tf.Tensor]:
    parts = tf.raw_ops.Unpack(value=x, num=num, axis=axis)
    return {f"part{n}": part for n, part in enumerate(parts)}
