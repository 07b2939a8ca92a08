from collections.abc import Sequence

import tensorflow as tf


def build(
    x: tf.Tensor,
    filters: tf.Tensor,
    means: tf.Tensor | None = None,
    order: Sequence[int] = (2, 1, 0),
    by: str = "gather",
    extra: int = 0,
) -> dict[str, tf.Tensor]:
    """Puts the channels in another order before a convolution, as from RGB to BGR."""
    if by == "gather":
        image = tf.gather(x, order, axis=3)
    else:
        parts = tf.split(x, len(order), 3)
        image = tf.concat([parts[place] for place in order], 3)
    if means is not None:
        image -= means
    if extra:
        image = tf.pad(image, [[0, 0], [0, 0], [0, 0], [extra, 0]])
    return {"y": tf.nn.conv2d(image, filters, 1, "SAME")}
