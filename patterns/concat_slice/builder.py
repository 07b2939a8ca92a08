import tensorflow as tf


def build(
    x: tf.Tensor,
    other: tf.Tensor,
    start: int,
    stop: int,
    step: int = 1,
    rejoined: bool = False,
    middle: int = 4,
) -> dict[str, tf.Tensor]:
    whole = tf.concat([x, other], 1)
    left, right = whole[:, 0:middle], whole[:, start:stop:step]
    return {"left": -left, "right": -(tf.concat([right, x], 1) if rejoined else right)}
