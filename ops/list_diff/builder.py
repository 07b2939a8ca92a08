import tensorflow as tf


def build(x: tf.Tensor, y: tf.Tensor, out_idx: str = "int32") -> dict[str, tf.Tensor]:
    kept, places = tf.raw_ops.ListDiff(x=x, y=y, out_idx=out_idx)
    return {"kept": kept, "places": places}
