import tensorflow as tf


def build(
    x: tf.Tensor,
    axis: tf.Tensor,
    first: tf.Tensor | None = None,
    last: tf.Tensor | None = None,
    reduction: str = "Sum",
    keepdims: bool = True,
) -> dict[str, tf.Tensor]:
    inner = x if first is None else tf.transpose(x, first)
    y = getattr(tf.raw_ops, reduction)(input=inner, axis=axis, keep_dims=keepdims)
    return {"y": y if last is None else tf.transpose(y, last)}
