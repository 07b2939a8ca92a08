import tensorflow as tf


def build(
    x: tf.Tensor, one: tf.Tensor | None = None, mish: bool = False, tap: bool = False
) -> dict[str, tf.Tensor]:
    """With `one`, the softplus is spelt out."""
    soft = tf.nn.softplus(x) if one is None else tf.math.log(tf.exp(x) + one)
    y = x * tf.tanh(soft) if mish else soft
    return {"y": y, "soft": soft} if tap else {"y": y}
