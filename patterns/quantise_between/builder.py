import tensorflow as tf


def build(
    x: tf.Tensor,
    other: tf.Tensor,
    before: str | None = "scale",
    after: str | None = None,
    low: int = 0,
) -> dict[str, tf.Tensor]:
    """The steps are 1/16, from `low` up."""
    quantise = tf.quantization.fake_quant_with_min_max_vars
    steps = {
        None: lambda t: t,
        "relu": tf.nn.relu,
        "relu6": tf.nn.relu6,
        "scale": lambda t: t * other,
        "shift": lambda t: t + other,
        "finer": lambda t: quantise(t, -1, 127 / 128),
        "uint8": lambda t: tf.cast(t, tf.uint8),
    }
    return {"y": steps[after](quantise(steps[before](x), low, low + 255 / 16))}
