import math
from collections.abc import Callable
from functools import partial
from typing import Any

import tensorflow as tf

from common.repairs.parts.folding import folded
from common.repairs.parts.resampling import Taps, counting, resampled, rounded_here
from common.repairs.parts.sizes import blank, is_empty


def weighed_pixels(
    images: tf.Tensor, size: tf.Tensor, scale: tf.Tensor, translation: tf.Tensor, kernel_type: str,
    antialias: bool, original: Callable[..., Any],
) -> tf.Tensor:  # fmt: skip
    """Replaced by sums of pixels along each axis, with the weights of TensorFlow's kernel."""
    if is_empty(images):
        return blank(original())
    radius, kernel = _KERNELS[kernel_type.lower()]

    def taps_for(axis: int, length: tf.Tensor, count: tf.Tensor) -> Taps:
        step = folded(1 / scale[axis])
        width = tf.maximum(step, 1) if antialias else tf.constant(1.0)
        centre = rounded_here(rounded_here(counting(count) + 0.5) * step)
        centre = rounded_here(centre - rounded_here(step * translation[axis]))
        reach, is_inside = folded(radius * width), (centre >= 0) & (centre <= length)
        first, last = (
            tf.clip_by_value(end, 0, length - 1)
            for end in (tf.math.ceil(centre - reach - 0.5), tf.floor(centre + reach - 0.5))
        )
        taps = counting(tf.minimum(2 * tf.math.ceil(reach) + 1, length))
        pixels = tf.where(is_inside, first, 0.0) + taps[:, None]
        weights = kernel(tf.abs(rounded_here(pixels + 0.5) - centre) * (1 / width))
        weights = tf.where(is_inside & (pixels <= last), weights, 0.0)
        total = tf.reduce_sum(weights, 0)
        return Taps(
            pixels, tf.where(tf.abs(total) < 2.0**-116, 0.0, weights / total), pixels < length
        )

    return resampled(images, size, taps_for)


def _lanczos(radius: float, x: tf.Tensor) -> tf.Tensor:
    wave = radius * tf.sin(math.pi * x) * tf.sin(math.pi * x / radius) / (math.pi**2 * x * x)
    return tf.where(x <= 1e-3, 1.0, tf.where(x <= radius, wave, 0.0))


def _cubic(near: list[float], far: list[float], x: tf.Tensor) -> tf.Tensor:
    inner, outer = (((a * x + b) * x + c) * x + d for a, b, c, d in (near, far))
    return tf.where(x < 1, inner, tf.where(x < 2, outer, 0.0))


# Each kernel's radius, and its weight at a distance.
_KERNELS: dict[str, tuple[float, Callable[[tf.Tensor], tf.Tensor]]] = {
    **{f"lanczos{radius}": (radius, partial(_lanczos, radius)) for radius in (1, 3, 5)},
    "gaussian": (1.5, lambda x: tf.where(x < 1.5, tf.exp(-2 * x * x), 0.0)),
    "box": (1, lambda x: tf.where(x < 0.5, 1.0, tf.where(x <= 0.5, 0.5, 0.0))),
    "triangle": (1, lambda x: tf.maximum(1 - x, 0)),
    "keyscubic": (2, partial(_cubic, [1.5, -2.5, 0, 1], [-0.5, 2.5, -4, 2])),
    "mitchellcubic": (2, partial(_cubic, [7 / 6, -2, 0, 8 / 9], [-7 / 18, 2, -10 / 3, 16 / 9])),
}
