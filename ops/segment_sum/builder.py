import tensorflow as tf


def build(x: tf.Tensor, ids: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"totals": tf.raw_ops.SegmentSum(data=x, segment_ids=ids)}
