"""Exact work on integers, from the kernels that keep them whole: +, -, *, Select and bitwise."""

from collections.abc import Callable, Iterable

import tensorflow as tf

from common.repairs.parts import fence, require


def as_signed(x: tf.Tensor) -> tf.Tensor:
    """In one of the two types that the plugin runs as int32."""
    require(x.dtype.is_integer)
    return tf.cast(x, tf.int64 if x.dtype.size == 8 or x.dtype == tf.uint32 else tf.int32)


def wrapped(x: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    """A cast that keeps the low bits. OpenVINO's stops at the ends of a narrow type."""
    if dtype.size > 2:
        return tf.cast(x, dtype)
    lowest = int(dtype.min)
    low_bits = tf.bitwise.bitwise_and(as_signed(x) - lowest, 256**dtype.size - 1)
    return tf.cast(fence(low_bits + lowest), dtype)


def in_int32(original: Callable[..., tf.Tensor], **operands: tf.Tensor) -> tf.Tensor:
    """An op on integers of 8 or 16 bits, which then wraps round as TensorFlow's does."""
    (dtype,) = {x.dtype for x in operands.values()}
    require(dtype.is_integer and dtype.size <= 2)
    return wrapped(original(**{name: fence(as_signed(x)) for name, x in operands.items()}), dtype)


def digits(x: tf.Tensor, width: int) -> dict[int, tf.Tensor]:
    """Groups of so many bits, as floats, by the place of their lowest. The top one has the sign."""
    places = range(0, min(8 * x.dtype.size, 32), width)
    x = tf.cast(as_signed(x), tf.int32)
    groups = {place: tf.bitwise.right_shift(x, place) for place in places}
    groups |= {place: tf.bitwise.bitwise_and(groups[place], 2**width - 1) for place in places[:-1]}
    return {place: fence(tf.cast(group, tf.float32)) for place, group in groups.items()}


def whole(x: tf.Tensor, dtype: tf.DType = tf.int32) -> tf.Tensor:
    """Of a float. Fenced, since a kernel that fuses floats with integers works in float32."""
    return fence(tf.cast(x, dtype))


def from_digits(groups: Iterable[tuple[int, tf.Tensor]]) -> tf.Tensor:
    """The sum of whole floats, each moved up to its place. It wraps round as int32 does."""
    first, *rest = (tf.bitwise.left_shift(whole(group), place) for place, group in groups)
    return sum(rest, first)
