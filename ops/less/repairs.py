from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import comparing, floats


def exact_comparison(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Replaced by an exact comparison, for every value that int32 holds."""
    return ~comparing.at_least(x, y)


def flush_denormals(original: Callable[..., tf.Tensor], x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Denormals are now flushed to zero first."""
    return original(x=floats.flushed(x), y=floats.flushed(y))
