from collections.abc import Callable

import tensorflow as tf


def build(
    x: tf.Tensor, slope: tf.Tensor, form: str = "keras", tap: bool = False
) -> dict[str, tf.Tensor]:
    relu = tf.nn.relu
    forms: dict[str, tuple[Callable[..., tf.Tensor], Callable[[], tf.Tensor]]] = {
        "keras": (tf.add, lambda: -slope * relu(-x)),
        "negated": (tf.add, lambda: -relu(-x) * slope),
        "subtracted": (tf.subtract, lambda: relu(-x) * slope),
        "times_minus_one": (tf.add, lambda: relu(x * -1) * slope),
        "times_minus_one_subtracted": (tf.subtract, lambda: relu(x * -1) * slope),
        "abs": (tf.add, lambda: (x - tf.abs(x)) * slope * 0.5),
        "maximum": (tf.maximum, lambda: x * slope),
    }
    join, below = forms[form]
    inner = below()
    y = join(x if form == "maximum" else relu(x), inner)
    return {"y": y, "inner": inner} if tap else {"y": y}
