import math
from collections.abc import Callable

import numpy as np
import tensorflow as tf

from common.repairs.parts import fence, floats

_START, _END = 0.5, 10.1  # beyond the end, the answer is too small for float32
_DEGREE = 8


def keep_tail(original: Callable[..., tf.Tensor], x: tf.Tensor) -> tf.Tensor:
    """Its tail is now worked out directly, to about six digits."""
    value = floats.as_float32(x)
    far = fence(tf.clip_by_value(value, _START, _END))
    tail = _scaled_tail(far) * tf.exp(-far * far)
    return tf.where(tf.less(_START, value), tf.cast(tail, x.dtype), original())


def _scaled_tail(x: tf.Tensor) -> tf.Tensor:
    """erfc(x) * exp(x^2). Over t = 1 / (x + 2), it is t times a function that bends very little."""
    t = np.linspace(1 / (_END + 2), 1 / (_START + 2), 200)
    values = [math.erfc(each) * math.exp(each**2) for each in 1 / t - 2] / t
    fitted = np.polynomial.Polynomial.fit(t, values, _DEGREE)
    offset, slope = map(float, fitted.mapparms())
    inverse = 1 / (x + 2)
    place = fence(inverse * slope + offset)
    *lower, total = map(float, fitted.coef)
    for coefficient in reversed(lower):
        total = place * total + coefficient
    return fence(total) * inverse
