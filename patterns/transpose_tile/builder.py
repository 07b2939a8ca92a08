import tensorflow as tf


def build(
    x: tf.Tensor,
    multiples: tf.Tensor,
    first: tf.Tensor | None = None,
    last: tf.Tensor | None = None,
    pooled: bool = False,
    tap: bool = False,
) -> dict[str, tf.Tensor]:
    inner = x if first is None else tf.transpose(x, first)
    if pooled:  # the frontend puts Transposes of its own around this
        inner = tf.nn.relu(tf.nn.max_pool2d(inner, 2, 1, "SAME"))
    tiled = tf.tile(inner, multiples)
    y = tiled if last is None else tf.transpose(tiled, last)
    return {"y": y, "tiled": tiled} if tap else {"y": y}
