import tensorflow as tf


def build(
    x: tf.Tensor, through: str = "int32", scaled: bool = False, residue: bool = False
) -> dict[str, tf.Tensor]:
    """There and back, as a way to round. The `residue` that this took away is stacked on it."""
    x = x * 2.5 if scaled else x
    y = tf.cast(tf.cast(x, through), x.dtype)
    return {"y": tf.stack([y, x - y]) if residue else y}
