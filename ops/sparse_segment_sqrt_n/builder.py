from typing import Any

import tensorflow as tf


def build(table: tf.Tensor, rows: tf.Tensor, ids: tf.Tensor, **attrs: Any) -> dict[str, tf.Tensor]:
    scaled = tf.raw_ops.SparseSegmentSqrtN(data=table, indices=rows, segment_ids=ids, **attrs)
    return {"scaled": scaled}
