import tensorflow as tf

CLAMPS = {
    "relu": tf.nn.relu,
    "relu6": tf.nn.relu6,
    "unit": lambda x: tf.maximum(tf.minimum(x, 1), -1),
}


def build(
    x: tf.Tensor, other: tf.Tensor | None = None, bias: tf.Tensor | None = None,
    layer: str = "conv", clamp: str = "relu6",
) -> dict[str, tf.Tensor]:  # fmt: skip
    y = {
        "add": lambda: x + other,
        "sub": lambda: x - other,
        "mul": lambda: x * other,
        "div": lambda: x / other,
        "dense": lambda: tf.matmul(x, other),
        "flat_dense": lambda: tf.matmul(tf.reshape(x, (-1, tf.shape(other)[0])), other),
        "conv": lambda: tf.nn.conv2d(x, other, 1, "SAME"),
        "depthwise": lambda: tf.nn.depthwise_conv2d(x, other, (1, 1, 1, 1), "SAME"),
        "conv3d": lambda: tf.nn.conv3d(x[None], other, (1, 1, 1, 1, 1), "SAME"),
        "transposed": lambda: tf.nn.conv2d_transpose(x, other, tf.shape(x), 1, "SAME"),
        "max_pool": lambda: tf.nn.max_pool2d(x, (1, 2), 1, "SAME"),
        "avg_pool": lambda: tf.nn.avg_pool2d(x, (1, 2), 1, "SAME"),
    }[layer]()
    return {"y": CLAMPS[clamp](y if bias is None else y + bias)}
