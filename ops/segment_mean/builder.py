import tensorflow as tf


def build(x: tf.Tensor, ids: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"mean": tf.raw_ops.SegmentMean(data=x, segment_ids=ids)}
