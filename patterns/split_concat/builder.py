from collections.abc import Sequence

import tensorflow as tf


def build(
    x: tf.Tensor,
    filters: tf.Tensor | None = None,
    order: Sequence[int] = (0, 1),
    split_axis: int = 3,
    concat_axis: int = 3,
) -> dict[str, tf.Tensor]:
    halves = tf.split(x, 2, split_axis)
    if filters is not None:
        halves = [tf.nn.conv2d(half, filters[i], 1, "SAME") for i, half in enumerate(halves)]
    return {"y": tf.negative(tf.concat([halves[i] for i in order], concat_axis))}
