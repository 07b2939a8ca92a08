"""Colours from their hues by arithmetic alone, with no table of sectors."""

import tensorflow as tf


def pure_colour(sixths: tf.Tensor) -> tf.Tensor:
    """Red, green and blue from 0 to 1, for a hue from 0 to 6 whose last axis has size 1."""
    distance = tf.abs(sixths - [3.0, 2.0, 4.0])
    return tf.clip_by_value(distance * [1.0, -1.0, -1.0] + [-1.0, 2.0, 2.0], 0, 1)


def darkest_and_brightest(images: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    return tf.reduce_min(images, -1, keepdims=True), tf.reduce_max(images, -1, keepdims=True)
