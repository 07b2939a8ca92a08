import tensorflow as tf


def build(
    updates: tf.Tensor, indices: tf.Tensor, sizes: tf.Tensor, policy: str = ""
) -> dict[str, tf.Tensor]:
    scattered = tf.raw_ops.ScatterNd(
        indices=indices, updates=updates, shape=sizes, bad_indices_policy=policy
    )
    return {"scattered": scattered}
