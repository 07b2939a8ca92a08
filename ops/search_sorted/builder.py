import tensorflow as tf


def build(
    rows: tf.Tensor, sought: tf.Tensor, op: str = "LowerBound", out_type: str = "int32"
) -> dict[str, tf.Tensor]:
    return {"places": getattr(tf.raw_ops, op)(sorted_inputs=rows, values=sought, out_type=out_type)}
