from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts.resampling import (
    Taps,
    counting,
    resampled,
    rounded_here,
    step_between_samples,
)
from common.repairs.parts.sizes import blank, is_empty


def weighed_pixels(
    images: tf.Tensor, size: tf.Tensor, align_corners: bool, original: Callable[..., Any]
) -> tf.Tensor:
    """Replaced by sums of pixels along each axis, weighed by how much of each a sample covers."""
    if is_empty(images):
        return blank(original())

    def taps_for(_: int, length: tf.Tensor, count: tf.Tensor) -> Taps:
        step = step_between_samples(length, count, align_corners)
        edges = rounded_here(counting(count + 1) * step)
        start, end = edges[:-1], edges[1:]
        pixels = tf.floor(start) + counting(tf.math.ceil(step) + 1)[:, None]
        covered = tf.minimum(pixels + 1, end) - tf.maximum(pixels, start)
        is_whole = (pixels < start) & (end < pixels + 1)  # the sample lies inside one pixel
        return Taps(pixels, tf.where(is_whole, 1.0, covered / step), pixels < end)

    return resampled(images, size, taps_for)
