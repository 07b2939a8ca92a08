import tensorflow as tf


def build(
    x: tf.Tensor,
    indices: tf.Tensor,
    first: tf.Tensor | None = None,
    last: tf.Tensor | None = None,
    axis: int = 1,
    batch_dims: int = 0,
) -> dict[str, tf.Tensor]:
    inner = x if first is None else tf.transpose(x, first)
    y = tf.raw_ops.GatherV2(params=inner, indices=indices, axis=axis, batch_dims=batch_dims)
    return {"y": y if last is None else tf.transpose(y, last)}
