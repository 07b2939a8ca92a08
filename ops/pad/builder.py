import tensorflow as tf


def build(
    x: tf.Tensor, paddings: tf.Tensor, filler: tf.Tensor | None = None, op: str = "PadV2"
) -> dict[str, tf.Tensor]:
    more = dict(constant_values=filler) if op == "PadV2" else {}
    return {"y": getattr(tf.raw_ops, op)(input=x, paddings=paddings, **more)}
