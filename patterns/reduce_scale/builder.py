from collections.abc import Callable

import tensorflow as tf


def build(
    x: tf.Tensor,
    axis: tf.Tensor,
    other: tf.Tensor,
    first: str = "sum",
    keepdims: bool = False,
    then: str = "scale",
) -> dict[str, tf.Tensor]:
    """To `quantise`, `other` holds the low ends of ranges with steps of 1/16."""
    if first == "normalise":
        centred = x - tf.reduce_mean(x, axis, True)
        y = tf.realdiv(centred, tf.sqrt(tf.reduce_mean(tf.square(centred), axis, True) + 0.125))
    else:
        y = getattr(tf, f"reduce_{first}")(x, axis, keepdims)
    quantise = tf.quantization.fake_quant_with_min_max_vars_per_channel
    endings: dict[str, Callable[[], tf.Tensor]] = {
        "scale": lambda: y * other,
        "shift": lambda: tf.nn.relu(y + other),
        "taken_from": lambda: other - y,
        "quantise": lambda: quantise(y, other, other + 255 / 16),
    }
    return {"y": endings[then]()}
