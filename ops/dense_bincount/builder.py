import tensorflow as tf


def build(
    ids: tf.Tensor, size: tf.Tensor, weights: tf.Tensor, binary_output: bool = False
) -> dict[str, tf.Tensor]:
    bins = tf.raw_ops.DenseBincount(
        input=ids, size=size, weights=weights, binary_output=binary_output
    )
    return {"bins": bins}
