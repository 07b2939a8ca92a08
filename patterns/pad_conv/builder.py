import tensorflow as tf


def build(
    x: tf.Tensor,
    paddings: tf.Tensor,
    filters: tf.Tensor,
    fill: float | str = 0,
    depthwise: bool = False,
    padding: str = "VALID",
    stride: int = 1,
    tap: bool = False,
) -> dict[str, tf.Tensor]:
    if isinstance(fill, str):
        padded = tf.pad(x, paddings, mode=fill)
    else:
        padded = tf.pad(x, paddings, constant_values=fill)
    convolve = tf.raw_ops.DepthwiseConv2dNative if depthwise else tf.raw_ops.Conv2D
    y = convolve(input=padded, filter=filters, strides=[1, stride, stride, 1], padding=padding)
    return {"y": y, "padded": padded} if tap else {"y": y}
