"""Resizes that weigh a few neighbouring pixels along one axis, and then along the other."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import tensorflow as tf

from common.repairs.parts import fence
from common.repairs.parts.division import float_quotient
from common.repairs.parts.folding import folded
from common.repairs.parts.sizes import sizes_of


@dataclass(frozen=True)
class Taps:
    """Each has a row for a tap and a column for a sample."""

    pixels: tf.Tensor  # whole floats. One outside the image stands for the nearest inside
    weights: tf.Tensor
    read: tf.Tensor | None = None  # a tap that is not read cannot pass on a NaN


def resampled(
    images: tf.Tensor, size: tf.Tensor, taps_for: Callable[[int, tf.Tensor, tf.Tensor], Taps]
) -> tf.Tensor:
    """`taps_for` gets 0 for rows or 1 for columns, and the old and new size as floats."""
    images = tf.cast(tf.ensure_shape(images, [None] * 4), tf.float32)
    for axis in (1, 2):
        sizes = (sizes_of(images)[axis], tf.gather(size, axis - 1))
        length, count = (folded(tf.cast(each, tf.float32)) for each in sizes)
        taps, spread = taps_for(axis - 1, length, count), (..., *[None] * (3 - axis))
        pixels = tf.cast(tf.clip_by_value(taps.pixels, 0, length - 1), tf.int32)
        terms = tf.gather(images, folded(pixels), axis=axis) * folded(taps.weights[spread])
        if taps.read is not None:
            terms = tf.where(folded(taps.read[spread]), terms, 0.0)
        images = tf.reduce_sum(terms, axis)
    return images


def step_between_samples(length: tf.Tensor, count: tf.Tensor, align_corners: bool) -> tf.Tensor:
    less = tf.cast(tf.logical_and(align_corners, count > 1), tf.float32)
    length, count = length - less, count - less
    plain = folded(length / count)
    return plain if _is_constant(plain) else float_quotient(length, count)


def counting(count: Any) -> tf.Tensor:
    """0.0, 1.0 and so on."""
    return folded(tf.cast(tf.range(folded(tf.cast(count, tf.int32))), tf.float32))


def rounded_here(tensor: tf.Tensor) -> tf.Tensor:
    """Keeps OpenVINO from fusing or reordering the arithmetic of a position."""
    tensor = folded(tensor)
    return tensor if _is_constant(tensor) else fence(tensor)


def _is_constant(tensor: tf.Tensor) -> bool:
    return bool(tensor.op.type == "Const")
