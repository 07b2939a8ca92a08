"""Work done as a repair is built where the sizes are declared, and in the model where not."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.framework.tensor_util import try_evaluate_constant


def folded(tensor: Any) -> tf.Tensor:
    """A constant if it depends on no data. TensorFlow then does the rounding, and not OpenVINO."""
    value = try_evaluate_constant(tensor := tf.convert_to_tensor(tensor))
    return tensor if value is None else tf.constant(value, tensor.dtype)


def halving(length: Any, step: Callable[[Any, Any], Any], state: tf.Tensor) -> tf.Tensor:
    """`state = step(state, power)` for each power of two up to `length`, the largest first."""
    powers = 2 ** np.arange(31, dtype=np.int32)
    if isinstance(length, int):
        for power in powers[: length.bit_length()][::-1]:
            state = step(state, int(power))
        return state

    def turn(left: tf.Tensor, now: tf.Tensor) -> list[tf.Tensor]:
        return [left - 1, tf.ensure_shape(step(now, tf.gather(powers, left - 1)), now.shape)]

    count = tf.reduce_sum(tf.cast(powers <= tf.maximum(length, 1), tf.int32))
    return tf.while_loop(lambda left, _: left > 0, turn, [count, state])[1]
