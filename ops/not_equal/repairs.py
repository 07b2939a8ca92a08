from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import comparing, fence, floats, require


def exact_comparison(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Replaced by an exact comparison, for every value that int32 holds."""
    return ~comparing.same_integers(x, y)


def flush_denormals(original: Callable[..., tf.Tensor], x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Denormals are now flushed to zero first."""
    return original(x=floats.flushed(x), y=floats.flushed(y))


def answer_mismatch(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Replaced by True, where the declared shapes do not broadcast."""
    require(not comparing.can_broadcast(x, y))
    return fence(tf.constant(True))


def pair_texts(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Replaced by the opposite of Equal."""
    return ~comparing.same_texts(x, y)
