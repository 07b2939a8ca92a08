import tensorflow as tf


def build(
    x: tf.Tensor,
    axis: tf.Tensor,
    epsilon: tf.Tensor,
    gamma: tf.Tensor | None = None,
    beta: tf.Tensor | None = None,
    form: str = "inside",
    keepdims: bool = True,
) -> dict[str, tf.Tensor]:
    """Epsilon goes `inside` the root or `outside` it. `folded` is what Keras 2 writes."""
    mean = tf.reduce_mean(x, axis, keepdims)
    if form == "folded":
        variance = tf.reduce_mean(tf.math.squared_difference(x, mean), axis, keepdims)
        return {"y": tf.nn.batch_normalization(x, mean, variance, beta, gamma, epsilon)}
    centred = x - mean
    variance = tf.reduce_mean(tf.square(centred), axis, keepdims)
    spread = tf.sqrt(variance + epsilon) if form == "inside" else tf.sqrt(variance) + epsilon
    y = tf.realdiv(centred, spread)
    return {"y": y if gamma is None else y * gamma + beta}
