import math

import tensorflow as tf

from common.repairs.parts import division, fence, floats


def multiply_steps(start: tf.Tensor, limit: tf.Tensor, delta: tf.Tensor) -> tf.Tensor:
    """Each element is now a multiple of the step, and the length is measured as TensorFlow does."""
    steps = tf.cast(tf.range(_length(start, limit, delta)), tf.float32)
    return tf.cast(floats.as_float32(start) + fence(steps) * floats.as_float32(delta), start.dtype)


def count_exactly(start: tf.Tensor, limit: tf.Tensor, delta: tf.Tensor) -> tf.Tensor:
    """Its length is now counted without overflow, for ends that int32 holds."""
    first, before = division.floored(start, delta)
    last, beyond = division.floored(limit, delta)
    ends_later = tf.cast(beyond - before, tf.float32) * tf.cast(delta, tf.float32) > 0
    length = fence(last - first) + tf.cast(ends_later, start.dtype)
    return start + tf.range(length) * delta


def _length(start: tf.Tensor, limit: tf.Tensor, delta: tf.Tensor) -> tf.Tensor:
    first, last, step = map(tf.get_static_value, (start, limit, delta))
    if first is not None and last is not None and step is not None:
        return tf.constant(math.ceil(abs((last - first) / step)))
    return tf.cast(tf.math.ceil(tf.abs(division.float_quotient(limit - start, delta))), tf.int32)
