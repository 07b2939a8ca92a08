from collections.abc import Sequence

import tensorflow as tf


def build(
    image: tf.Tensor, filters: tf.Tensor, stride: Sequence[int] = (1, 1),
    rate: Sequence[int] = (1, 1), padding: str = "SAME",
) -> dict[str, tf.Tensor]:  # fmt: skip
    dilated = tf.raw_ops.Dilation2D(
        input=image, filter=filters, strides=[1, *stride, 1], rates=[1, *rate, 1], padding=padding
    )
    return {"dilated": dilated}
