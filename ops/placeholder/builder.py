import tensorflow as tf


def build(x: tf.Tensor, default: tf.Tensor, declared: str = "static") -> dict[str, tf.Tensor]:
    """x is fed, and the other placeholder is left to its default."""
    open_sizes = [None] * default.shape.rank if default.shape.rank else default.shape
    shape = {"static": default.shape, "open": open_sizes, "unknown": None}[declared]
    return {"y": tf.stack([x, tf.raw_ops.PlaceholderWithDefault(input=default, shape=shape)])}
