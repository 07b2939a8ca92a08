import tensorflow as tf


def build(x: tf.Tensor, ids: tf.Tensor, count: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"product": tf.raw_ops.UnsortedSegmentProd(data=x, segment_ids=ids, num_segments=count)}
