import tensorflow as tf


def build(axis: int = 0, **parts: tf.Tensor) -> dict[str, tf.Tensor]:
    """The parts are stacked in the order of their names."""
    return {"y": tf.raw_ops.Pack(values=[parts[name] for name in sorted(parts)], axis=axis)}
