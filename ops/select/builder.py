import tensorflow as tf


def build(
    condition: tf.Tensor, x: tf.Tensor, y: tf.Tensor, op: str = "SelectV2"
) -> dict[str, tf.Tensor]:
    if op == "Select":
        return {"z": tf.raw_ops.Select(condition=condition, x=x, y=y)}
    return {"z": tf.raw_ops.SelectV2(condition=condition, t=x, e=y)}
