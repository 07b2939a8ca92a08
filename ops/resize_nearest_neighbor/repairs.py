import math

import tensorflow as tf

from common.repairs.parts import require
from common.repairs.parts.folding import folded
from common.repairs.parts.resampling import counting, rounded_here, step_between_samples
from common.repairs.parts.sizes import Size, is_empty, listed, sizes_of


def gather_pixels(
    images: tf.Tensor, size: tf.Tensor, align_corners: bool, half_pixel_centers: bool
) -> tf.Tensor:
    """The rows and columns are now chosen as TensorFlow chooses them, and gathered."""
    require(not align_corners and not is_empty(images))
    sizes = list(zip(sizes_of(images)[1:3], listed(tf.reshape(size, [2])), strict=True))
    require(not all(_is_exact(old, new) for old, new in sizes))
    for axis, (old, new) in enumerate(sizes, 1):
        length, count = (folded(tf.cast(each, tf.float32)) for each in (old, new))
        centres = rounded_here(counting(count) + (0.5 if half_pixel_centers else 0.0))
        places = tf.floor(centres * step_between_samples(length, count, align_corners))
        images = tf.gather(
            images, folded(tf.cast(tf.minimum(places, length - 1), tf.int32)), axis=axis
        )
    return images


def _is_exact(old: Size, new: Size) -> bool:
    """With a ratio that is a power of two, nothing rounds, and OpenVINO's own op is right."""
    return isinstance(old, int) and isinstance(new, int) and math.frexp(old / new)[0] == 0.5
