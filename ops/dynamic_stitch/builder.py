import tensorflow as tf


def build(op: str = "DynamicStitch", **tensors: tf.Tensor) -> dict[str, tf.Tensor]:
    """The rows of `x0` go where `rows0` says, and so on."""
    pieces = range(len(tensors) // 2)
    rows, data = ([tensors[f"{name}{piece}"] for piece in pieces] for name in ("rows", "x"))
    return {"merged": getattr(tf.raw_ops, op)(indices=rows, data=data)}
