from collections.abc import Sequence

import tensorflow as tf


def build(
    x: tf.Tensor,
    filters: tf.Tensor,
    block_back: Sequence[int] = (2, 2),
    margin: int = 0,
    crop: int = 0,
    depthwise: bool = False,
    padding: str = "VALID",
    stride: int = 1,
    dilation: int = 1,
) -> dict[str, tf.Tensor]:
    convolve = tf.raw_ops.DepthwiseConv2dNative if depthwise else tf.raw_ops.Conv2D
    convolved = convolve(
        input=tf.space_to_batch(x, [2, 2], [[margin, margin]] * 2),
        filter=filters,
        strides=[1, stride, stride, 1],
        dilations=[1, dilation, dilation, 1],
        padding=padding,
    )
    return {"y": tf.batch_to_space(convolved, block_back, [[0, crop], [crop, 0]])}
