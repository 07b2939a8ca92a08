import tensorflow as tf


def build(
    x: tf.Tensor,
    axis: tf.Tensor,
    epsilon: tf.Tensor,
    gamma: tf.Tensor | None = None,
    norm: str = "rms",
    keepdims: bool = True,
) -> dict[str, tf.Tensor]:
    """Divides by the root of the squares' mean, or of their sum."""
    if norm == "rms":
        total = tf.reduce_mean(tf.square(x), axis, keepdims)
    else:
        total = tf.reduce_sum(x**2, axis, keepdims)
    y = x * tf.math.rsqrt(tf.maximum(total, epsilon) if norm == "l2_max" else total + epsilon)
    return {"y": y if gamma is None else y * gamma}
