import tensorflow as tf

ACTIVATIONS = {
    "relu": tf.nn.relu,
    "abs": tf.abs,
    "negative_slope": lambda x: tf.nn.leaky_relu(x, -0.5),
    "swish": lambda x: x * tf.sigmoid(x),
}


def build(
    x: tf.Tensor,
    filters: tf.Tensor,
    bias: tf.Tensor | None = None,
    then: str = "nothing",
    activation: str = "relu",
    tap: bool = False,
) -> dict[str, tf.Tensor]:
    inner = tf.nn.conv2d(x, filters, 1, "SAME")
    if bias is not None:
        inner = tf.nn.bias_add(inner, bias)
    y = {
        "nothing": lambda: inner,
        "pool": lambda: tf.nn.max_pool2d(inner, 2, 2, "SAME"),
        "sum": lambda: inner + tf.nn.conv2d(x, filters[:1], 1, "SAME"),
    }[then]()
    y = ACTIVATIONS[activation](y)
    return {"y": y, "inner": inner} if tap else {"y": y}
