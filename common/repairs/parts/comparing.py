"""Comparisons of integers that float32 cannot tell apart, and of texts of any shape."""

import tensorflow as tf

from common.repairs.parts import fence, require
from common.repairs.parts.integers import as_signed


def same_integers(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Whether no bit differs. Rounding to float32 never turns another number into 0."""
    require(can_broadcast(x, y))
    return tf.equal(fence(tf.bitwise.bitwise_xor(as_signed(x), as_signed(y))), 0)


def at_least(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """x >= y, of integers."""
    x, y = as_signed(x), as_signed(y)
    return same_integers(tf.maximum(x, y), x)


def can_broadcast(x: tf.Tensor, y: tf.Tensor) -> bool:
    """As far as their sizes are known."""
    try:
        tf.broadcast_static_shape(x.shape, y.shape)
    except ValueError:
        return False
    return True


def same_texts(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """The tokenizers compare vectors only, and Gather alone can repeat a text."""
    require(x.dtype == tf.string and can_broadcast(x, y))
    x_places, y_places = (tf.reshape(tf.range(tf.size(each)), tf.shape(each)) for each in (x, y))
    x_places, y_places = x_places + tf.zeros_like(y_places), y_places + tf.zeros_like(x_places)
    same = tf.equal(_picked(x, x_places), _picked(y, y_places))
    return tf.reshape(same, tf.shape(x_places))


def _picked(texts: tf.Tensor, places: tf.Tensor) -> tf.Tensor:
    return tf.gather(tf.reshape(texts, [-1]), tf.reshape(places, [-1]))
