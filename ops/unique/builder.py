import tensorflow as tf


def build(x: tf.Tensor, op: str = "Unique", out_idx: str = "int32") -> dict[str, tf.Tensor]:
    return dict(getattr(tf.raw_ops, op)(x=x, out_idx=out_idx)._asdict())
