from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from common.core.tensors import Array
from common.repairs.parts.resampling import (
    Taps,
    counting,
    resampled,
    rounded_here,
    step_between_samples,
)
from common.repairs.parts.sizes import blank, is_empty

_STEPS = 1024  # TensorFlow rounds a position to one of so many between two pixels


def weighed_pixels(
    images: tf.Tensor, size: tf.Tensor, align_corners: bool, half_pixel_centers: bool,
    original: Callable[..., Any],
) -> tf.Tensor:  # fmt: skip
    """Replaced by sums of four pixels along each axis, with TensorFlow's own weights."""
    if is_empty(images):
        return blank(original())

    def taps_for(_: int, length: tf.Tensor, count: tf.Tensor) -> Taps:
        step, shift = step_between_samples(length, count, align_corners), half_pixel_centers / 2
        position = rounded_here(rounded_here(counting(count) + shift) * step) - shift
        before = tf.floor(position)
        steps = tf.cast(tf.round(rounded_here(position - before) * _STEPS), tf.int32)
        pixels = before + tf.constant([[-1.0], [0.0], [1.0], [2.0]])
        weights = tf.gather(_table(-0.5 if half_pixel_centers else -0.75), steps, axis=1)
        if half_pixel_centers:  # the edge is not repeated: the pixels inside share its weight
            weights = tf.where((pixels >= 0) & (pixels < length), weights, 0.0)
            weights /= tf.reduce_sum(weights, 0)
        return Taps(pixels, weights)

    return resampled(images, size, taps_for)


def _table(a: float) -> Array:
    """Keys's cubic, for each of the four pixels and each step."""
    x = np.arange(_STEPS + 1) / _STEPS
    near, far = ((a + 2) * x - (a + 3)) * x * x + 1, a * x * (x - 1) ** 2
    return np.array([far, near, near[::-1], far[::-1]], np.float32)
