import tensorflow as tf


def build(x: tf.Tensor, ids: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"largest": tf.raw_ops.SegmentMax(data=x, segment_ids=ids)}
