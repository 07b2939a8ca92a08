"""Exact work on integers, from the kernels that keep them whole: +, -, *, Select and bitwise."""

import tensorflow as tf

from common.repairs.parts import require


def as_signed(x: tf.Tensor) -> tf.Tensor:
    """In one of the two types that the plugin runs as int32."""
    require(x.dtype.is_integer)
    return tf.cast(x, tf.int64 if x.dtype.size == 8 or x.dtype == tf.uint32 else tf.int32)
