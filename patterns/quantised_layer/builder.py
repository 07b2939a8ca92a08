import tensorflow as tf


def build(
    x: tf.Tensor,
    weights: tf.Tensor,
    layer: str = "dense",
    low: int = 0,
    padding: str = "SAME",
    bits: int = 7,
) -> dict[str, tf.Tensor]:
    """As quantisation-aware training leaves it. The steps are 1/16, and 1/64 for the weights."""
    quantise = tf.quantization.fake_quant_with_min_max_vars
    x = quantise(x, low, low + 255 / 16)
    largest = (2 ** (bits - 1) - 1) / 64
    weights = quantise(weights, -largest, largest, bits, narrow_range=True)
    if layer == "dense":
        return {"y": x @ weights}
    convolve = tf.nn.conv2d if layer == "conv" else tf.nn.depthwise_conv2d
    return {"y": convolve(x, weights, [1, 1, 1, 1], padding)}
