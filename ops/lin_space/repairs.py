from collections.abc import Callable

import tensorflow as tf


def copy_ends(
    original: Callable[..., tf.Tensor], start: tf.Tensor, stop: tf.Tensor, num: tf.Tensor
) -> tf.Tensor:
    """Its ends are now copied."""
    places = tf.range(num)
    return tf.where(tf.equal(places, 0), start, tf.where(places < num - 1, original(), stop))
