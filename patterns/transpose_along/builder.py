import tensorflow as tf

BETWEEN = {
    "cumsum": lambda x: tf.cumsum(x, -1),
    "concat": lambda x: tf.concat([x, -x], 1),
    "split": lambda x: tf.concat(tf.split(x, [1, -1], -2)[::-1], -2),
    "pad": lambda x: tf.pad(x, [[0, 0], [1, 0], [0, 2], [3, 1]]),
    "slice": lambda x: tf.slice(x, [0, 1, 0, 1], [-1, -1, 1, -1]),
    "squeeze": lambda x: tf.squeeze(tf.abs(tf.expand_dims(x, 2)), -3),
    "log_softmax": tf.nn.log_softmax,
    "to_batch": lambda x: tf.space_to_batch(x, [2, 2], [[0, 0], [0, 0]]),
    "to_space": lambda x: tf.batch_to_space(x, [2, 2], [[0, 0], [0, 0]]),
}


def build(
    x: tf.Tensor,
    first: tf.Tensor | None = None,
    last: tf.Tensor | None = None,
    between: str = "cumsum",
    pooled: bool = False,
) -> dict[str, tf.Tensor]:
    inner = x if first is None else tf.transpose(x, first)
    if pooled:  # the frontend puts Transposes of its own around this
        inner = tf.nn.max_pool2d(inner, 2, 1, "SAME")
    y = BETWEEN[between](inner)
    return {"y": y if last is None else tf.transpose(y, last)}
