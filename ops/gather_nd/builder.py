import tensorflow as tf


def build(params: tf.Tensor, indices: tf.Tensor, policy: str = "") -> dict[str, tf.Tensor]:
    gathered = tf.raw_ops.GatherNd(params=params, indices=indices, bad_indices_policy=policy)
    return {"gathered": gathered}
