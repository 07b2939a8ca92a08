import tensorflow as tf


def build(
    x: tf.Tensor,
    three: tf.Tensor,
    scale: tf.Tensor,
    clamp: str = "relu6",
    divide: bool = False,
    times_x: str = "never",
) -> dict[str, tf.Tensor]:
    """The hard sigmoid. It is the hard swish if multiplied by `x`, before or after the scale."""
    y = x + three
    if clamp == "relu6":
        y = tf.nn.relu6(y)
    else:
        y = tf.minimum(tf.nn.relu(y) if clamp == "relu" else tf.maximum(y, 0), 6)
    y = x * y if times_x == "before" else y
    y = tf.realdiv(y, scale) if divide else y * scale
    return {"y": x * y if times_x == "after" else y}
