from collections.abc import Callable

import tensorflow as tf


def measure_real_part(original: Callable[..., tf.Tensor], input: tf.Tensor) -> tf.Tensor:
    """It now measures the real part."""
    return original(input=tf.math.real(input))
