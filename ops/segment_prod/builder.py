import tensorflow as tf


def build(x: tf.Tensor, ids: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"product": tf.raw_ops.SegmentProd(data=x, segment_ids=ids)}
