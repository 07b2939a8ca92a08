import tensorflow as tf


def build(
    x: tf.Tensor,
    axis: tf.Tensor,
    sizes: tf.Tensor | None = None,
    before: str = "nothing",
    reduction: str = "Sum",
    keepdims: bool = False,
) -> dict[str, tf.Tensor]:
    reduce = getattr(tf.raw_ops, reduction)
    inner = {
        "nothing": lambda: x,
        "reduction": lambda: reduce(input=x, axis=[-1], keep_dims=keepdims),
        "stack": lambda: tf.stack([x, -x], 1),
    }[before]()
    y = reduce(input=inner, axis=axis, keep_dims=keepdims)
    return {"y": y if sizes is None else tf.reshape(y, sizes)}
