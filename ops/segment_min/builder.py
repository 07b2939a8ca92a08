import tensorflow as tf


def build(x: tf.Tensor, ids: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"least": tf.raw_ops.SegmentMin(data=x, segment_ids=ids)}
