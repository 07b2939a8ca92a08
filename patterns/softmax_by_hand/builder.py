import tensorflow as tf


def build(
    x: tf.Tensor,
    axis: tf.Tensor,
    shifted: bool = False,
    keepdims: bool = True,
    max_keepdims: bool = True,
    tap: bool = False,
) -> dict[str, tf.Tensor]:
    powers = tf.exp(x - tf.reduce_max(x, axis, max_keepdims) if shifted else x)
    y = tf.realdiv(powers, tf.reduce_sum(powers, axis, keepdims))
    return {"y": y, "powers": powers} if tap else {"y": y}
