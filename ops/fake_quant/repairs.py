from typing import Any

import numpy as np
import tensorflow as tf

from common.repairs.parts import division, fence


def by_arithmetic(
    inputs: tf.Tensor, min: Any, max: Any, num_bits: int, narrow_range: bool
) -> tf.Tensor:
    """Replaced by TensorFlow's own steps in float32, so the layers after it do not run in int8."""
    low, high = _known(min), _known(max)
    first, last = np.float32(narrow_range), np.float32(2**num_bits - 1)
    step, per_unit = _quotient(high - low, last - first), _quotient(last - first, high - low)
    zero = tf.clip_by_value(first - _quotient(low, step), first, last)
    zero = tf.floor(zero) + tf.where(zero - tf.floor(zero) < 0.5, 0.0, 1.0)
    bottom, top = (first - zero) * step, (last - zero) * step
    # Fenced, since arithmetic that is regrouped rounds the halves in another way.
    shifted = fence(tf.maximum(tf.minimum(inputs, top), bottom) - bottom)
    level = tf.floor(fence(fence(shifted * per_unit) - (zero - first)) + 0.5)
    return tf.where(tf.equal(low, 0) & tf.equal(high, 0), 0.0, level * step)


def _known(limit: Any) -> Any:
    """As an array if it is an attribute or a constant."""
    value = tf.get_static_value(limit)
    return limit if value is None else np.asarray(value, np.float32)


def _quotient(x: Any, y: Any) -> Any:
    if tf.is_tensor(x) or tf.is_tensor(y):
        return division.float_quotient(tf.convert_to_tensor(x), tf.convert_to_tensor(y))
    return x / np.where(y == 0, np.float32(1), y)  # a range of 0 is dealt with last
