import tensorflow as tf


def build(
    params: tf.Tensor,
    indices: tf.Tensor,
    axis: tf.Tensor | None = None,
    batch_dims: int = 0,
    op: str = "GatherV2",
) -> dict[str, tf.Tensor]:
    more = dict(axis=axis, batch_dims=batch_dims) if op == "GatherV2" else {}
    return {"gathered": getattr(tf.raw_ops, op)(params=params, indices=indices, **more)}
