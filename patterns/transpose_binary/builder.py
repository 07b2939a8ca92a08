import tensorflow as tf


def build(
    x: tf.Tensor,
    other: tf.Tensor,
    first: tf.Tensor | None = None,
    last: tf.Tensor | None = None,
    binary: str = "Sub",
    relu: bool = False,
    tap: bool = False,
) -> dict[str, tf.Tensor]:
    inner = x if first is None else tf.transpose(x, first)
    joined = getattr(tf.raw_ops, binary)(x=tf.nn.relu(inner) if relu else inner, y=other)
    y = joined if last is None else tf.transpose(joined, last)
    return {"y": y, "joined": joined} if tap else {"y": y}
