import tensorflow as tf

from common.repairs.parts import colours, floats


def without_sectors(images: tf.Tensor) -> tf.Tensor:
    """Replaced by arithmetic that needs no sectors."""
    hue, saturation, value = tf.split(floats.as_float32(images), 3, -1)
    rgb = (1 - saturation + saturation * colours.pure_colour(hue * 6)) * value
    return tf.cast(rgb, images.dtype)
