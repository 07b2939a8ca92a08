from typing import Any

import tensorflow as tf


def build(table: tf.Tensor, rows: tf.Tensor, ids: tf.Tensor, **attrs: Any) -> dict[str, tf.Tensor]:
    means = tf.raw_ops.SparseSegmentMean(data=table, indices=rows, segment_ids=ids, **attrs)
    return {"means": means}
