from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import fence, floats, integers, require


def cut_low_bits(original: Callable[..., tf.Tensor], x: tf.Tensor, DstT: str) -> tf.Tensor:
    """The low bits are now cut off first, in a cast from float32 to 16 bits."""
    require(x.dtype == tf.float32 and DstT in ("float16", "bfloat16"))
    return original(x=floats.truncated_as(x, tf.as_dtype(DstT)))


def round_first(x: tf.Tensor, Truncate: bool) -> tf.Tensor:
    """The value is now rounded first, so that the cast is exact."""
    require(x.dtype.is_integer or not Truncate)
    return tf.cast(floats.rounded_as(tf.cast(x, tf.float32), tf.bfloat16), tf.bfloat16)


def compare_with_zero(x: tf.Tensor) -> tf.Tensor:
    """Replaced by a comparison with 0."""
    require(not x.dtype.is_complex)
    return ~tf.equal(tf.cast(x, tf.float32), 0)


def cast_parts(x: tf.Tensor, DstT: str) -> tf.Tensor:
    """The real and imaginary parts are now cast apart."""
    require(tf.as_dtype(DstT).is_complex)
    part = tf.as_dtype(DstT).real_dtype
    real = tf.cast(tf.math.real(x), part)
    imag = tf.cast(tf.math.imag(x), part) if x.dtype.is_complex else tf.zeros_like(real)
    return tf.complex(fence(real), fence(imag))


def wrap_round(x: tf.Tensor, DstT: str) -> tf.Tensor:
    """It now keeps the low bits, in a cast from an integer to one of 8 or 16 bits."""
    dtype = tf.as_dtype(DstT)
    require(x.dtype.is_integer and dtype.is_integer and dtype.size <= 2)
    return integers.wrapped(x, dtype)
