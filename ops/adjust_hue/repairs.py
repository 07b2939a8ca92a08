import tensorflow as tf

from common.repairs.parts import colours, fence, floats


def without_sectors(images: tf.Tensor, delta: tf.Tensor) -> tf.Tensor:
    """Replaced by arithmetic that needs no sectors, and takes channels of any sign."""
    rgb = floats.as_float32(images)
    red, green, blue = tf.split(rgb, 3, -1)
    low, high = colours.darkest_and_brightest(rgb)
    spread = high - low
    is_red, is_green = tf.equal(red, high), tf.equal(green, high)
    lean = tf.where(is_red, green - blue, tf.where(is_green, blue - red, red - green))
    centre = tf.where(is_red, 0.0, tf.where(is_green, 2.0, 4.0))
    hue = fence(centre + tf.math.divide_no_nan(lean, spread)) / 6 + delta
    return tf.cast(low + spread * colours.pure_colour(fence(hue - tf.floor(hue)) * 6), images.dtype)
