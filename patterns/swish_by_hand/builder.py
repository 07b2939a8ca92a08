import tensorflow as tf


def build(
    x: tf.Tensor,
    beta: tf.Tensor | None = None,
    one: tf.Tensor | None = None,
    tap: bool = False,
) -> dict[str, tf.Tensor]:
    """With `one`, the sigmoid is spelt out too."""
    scaled = x if beta is None else x * beta
    gate = tf.sigmoid(scaled) if one is None else tf.exp(-scaled) + one
    y = x * gate if one is None else tf.realdiv(x, gate)
    return {"y": y, "gate": gate} if tap else {"y": y}
