import tensorflow as tf


def build(x: tf.Tensor, out_idx: str = "int32") -> dict[str, tf.Tensor]:
    y, idx, count = tf.raw_ops.UniqueWithCounts(x=x, out_idx=out_idx)
    return {"y": y, "idx": idx, "count": count}
