import tensorflow as tf


def build(
    tensor: tf.Tensor, indices: tf.Tensor, updates: tf.Tensor, op: str = "TensorScatterSub"
) -> dict[str, tf.Tensor]:
    updated = getattr(tf.raw_ops, op)(tensor=tensor, indices=indices, updates=updates)
    return {"difference" if op == "TensorScatterSub" else "extreme": updated}
