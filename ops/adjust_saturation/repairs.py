import tensorflow as tf

from common.repairs.parts import colours, floats


def without_sectors(images: tf.Tensor, scale: tf.Tensor) -> tf.Tensor:
    """Replaced by arithmetic that needs no sectors."""
    rgb = floats.as_float32(images)
    low, high = colours.darkest_and_brightest(rgb)
    spread = high - low
    wanted = tf.where(high <= 0, 0.0, tf.minimum(tf.nn.relu(spread * scale), high))
    depth = tf.math.divide_no_nan(high - rgb, spread)
    # TensorFlow too turns a red into grey, if its hue lies so little below 0 that it rounds to 1.
    red, green, blue = tf.split(rgb, 3, -1)
    is_lost = tf.equal(red, high) & (green < blue) & (blue - green <= spread * (6 * 2.0**-25))
    return tf.cast(high - tf.where(is_lost, 1.0, depth) * wanted, images.dtype)
