import tensorflow as tf


def build(x: tf.Tensor, axes: tf.Tensor, op: str = "ReverseV2") -> dict[str, tf.Tensor]:
    """Reverse takes a flag for each axis, where ReverseV2 takes a list of them."""
    if op == "Reverse":
        return {"y": tf.raw_ops.Reverse(tensor=x, dims=axes)}
    return {"y": tf.raw_ops.ReverseV2(tensor=x, axis=axes)}
