from collections.abc import Callable
from functools import partial
from typing import Any

import tensorflow as tf

from common.repairs.parts import fence
from common.repairs.parts.division import float_quotient
from common.repairs.parts.folding import folded
from common.repairs.parts.resampling import counting
from common.repairs.parts.sizes import blank, is_empty, sizes_of


def gathered_pixels(
    images: tf.Tensor, transforms: tf.Tensor, output_shape: tf.Tensor, interpolation: str,
    fill_mode: str, original: Callable[..., Any], fill_value: Any = 0.0,
) -> tf.Tensor:  # fmt: skip
    """Replaced by a gather of the pixels, of which a batch may have up to 2^24.

    A position may differ in its last digit, and so take the next pixel where the answer jumps.
    """
    if is_empty(images):
        return blank(original())
    count, rows, columns, channels = sizes_of(images)
    height, width = (folded(tf.cast(size, tf.float32)) for size in (rows, columns))
    flat = tf.reshape(tf.cast(images, tf.float32), [-1, channels])
    fill = tf.cast(tf.cast(fill_value, images.dtype), tf.float32)
    down, across = counting(output_shape[0])[:, None], counting(output_shape[1])
    t = tf.unstack(tf.reshape(transforms, [-1, 8, 1, 1]), axis=1)
    depth = t[6] * across + t[7] * down + 1
    x = _mapped(float_quotient(t[0] * across + t[1] * down + t[2], depth), width, fill_mode)
    y = _mapped(float_quotient(t[3] * across + t[4] * down + t[5], depth), height, fill_mode)

    def read(row: tf.Tensor, column: tf.Tensor) -> tf.Tensor:
        is_inside = (row >= 0) & (row < height) & (column >= 0) & (column < width)
        starts = counting(count)[:, None, None] * height * width
        place = starts + tf.where(is_inside, row * width + column, 0.0)
        return tf.where(is_inside[..., None], tf.gather(flat, tf.cast(place, tf.int32)), fill)

    if interpolation == "NEAREST":
        warped = read(_rounded(y), _rounded(x))
    else:
        kept = fence if images.dtype.is_integer else tf.identity  # a fused sum truncates otherwise
        warped = _between(y, lambda row: _between(x, partial(read, row), kept), kept)
    return tf.cast(tf.where(tf.equal(depth, 0)[..., None], fill, warped), images.dtype)


def _between(position: tf.Tensor, read: Callable[..., Any], kept: Callable[..., Any]) -> tf.Tensor:
    before = tf.floor(position)
    after = before + 1
    first = kept((after - position)[..., None] * read(before))
    return first + kept((position - before)[..., None] * read(after))


def _rounded(x: tf.Tensor) -> tf.Tensor:
    """A half goes away from zero."""
    whole = tf.floor(tf.abs(x))
    return tf.sign(x) * (whole + tf.cast(tf.abs(x) - whole >= 0.5, tf.float32))


def _mapped(x: tf.Tensor, length: tf.Tensor, mode: str) -> tf.Tensor:
    """Where a position outside the image reads from."""
    if mode == "REFLECT":
        rest = tf.abs(x) - 2 * length * _times(tf.abs(x), 2 * length)
        below = tf.where(length < rest, 2 * length - rest, rest - 1)
        x = tf.where(x < 0, below, tf.where(rest < length, rest, 2 * length - rest - 1))
    elif mode == "WRAP":
        turns = _times(tf.abs(x), tf.maximum(length - 1, 1))
        x += length * tf.where(x < 0, turns + 1, tf.where(length - 1 < x, -turns, 0.0))
    return x if mode == "CONSTANT" else tf.clip_by_value(x, 0, length - 1)


def _times(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """The quotient, rounded down. OpenVINO's own can fall just short of a whole number."""
    nearest = tf.round(x / y)
    return nearest - tf.cast(x < nearest * y, tf.float32)
