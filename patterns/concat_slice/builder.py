import tensorflow as tf


def build(
    x: tf.Tensor,
    other: tf.Tensor,
    start: int,
    stop: int,
    step: int = 1,
    rejoined: bool = False,
    of_split: bool = False,
    middle: int = 4,
    axis: int = 1,
) -> dict[str, tf.Tensor]:
    parts = tf.split(tf.concat([other, x], 0), 2)[::-1] if of_split else [x, other]
    whole = tf.concat(parts, axis)
    left, right = whole[:, 0:middle], whole[:, start:stop:step]
    return {"left": -left, "right": -(tf.concat([right, x], 1) if rejoined else right)}
