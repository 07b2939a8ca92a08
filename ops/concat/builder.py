import tensorflow as tf


def build(axis: tf.Tensor, op: str = "ConcatV2", **parts: tf.Tensor) -> dict[str, tf.Tensor]:
    """The parts are joined in the order of their names."""
    values = [parts[name] for name in sorted(parts)]
    if op == "Concat":
        return {"y": tf.raw_ops.Concat(concat_dim=axis, values=values)}
    return {"y": tf.raw_ops.ConcatV2(values=values, axis=axis)}
