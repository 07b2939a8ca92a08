import tensorflow as tf


def build(x: tf.Tensor, ids: tf.Tensor, count: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"least": tf.raw_ops.UnsortedSegmentMin(data=x, segment_ids=ids, num_segments=count)}
