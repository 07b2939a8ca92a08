import tensorflow as tf


def build(
    tensor: tf.Tensor, indices: tf.Tensor, updates: tf.Tensor, policy: str = ""
) -> dict[str, tf.Tensor]:
    updated = tf.raw_ops.TensorScatterUpdate(
        tensor=tensor, indices=indices, updates=updates, bad_indices_policy=policy
    )
    return {"updated": updated}
