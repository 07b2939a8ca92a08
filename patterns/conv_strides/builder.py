import tensorflow as tf


def build(
    x: tf.Tensor,
    wide: tf.Tensor,
    narrow: tf.Tensor,
    added: str = "input",
    margin: int = 0,
    stride: int = 2,
    tap: bool = False,
) -> dict[str, tf.Tensor]:
    """A residual block, and then a strided convolution of one pixel."""
    if added == "half":
        x, other = tf.split(x, 2, 3)
    else:
        other = x if added == "input" else x[:, :1]
    block = tf.nn.relu(tf.nn.conv2d(x, wide, 1, "SAME") + other)
    padded = tf.pad(block, [[0, 0], [0, 0], [margin, 0], [0, 0]]) if margin else block
    y = tf.nn.conv2d(padded, narrow, stride, "VALID")
    return {"y": y, "block": block} if tap else {"y": y}
