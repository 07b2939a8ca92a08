import tensorflow as tf

from common.repairs.parts import require
from common.repairs.parts.folding import folded
from common.repairs.parts.resampling import counting, rounded_here, step_between_samples
from common.repairs.parts.sizes import Size, is_empty, listed, sizes_of


def gather_neighbours(
    images: tf.Tensor, size: tf.Tensor, align_corners: bool, half_pixel_centers: bool
) -> tf.Tensor:
    """The neighbours of each sample are now gathered, and mixed as TensorFlow mixes them."""
    require(not is_empty(images))
    old, new = sizes_of(images)[1:3], listed(tf.reshape(size, [2]))
    stays = tf.equal(old[0], new[0]) & tf.equal(old[1], new[1])  # then TensorFlow only copies
    resized = tf.cast(images, tf.float32)
    for axis in (2, 1):
        places = _places(old[axis - 1], new[axis - 1], align_corners, half_pixel_centers)
        before, after = (
            tf.gather(
                resized, tf.clip_by_value(tf.cast(end, tf.int32), 0, old[axis - 1] - 1), axis=axis
            )
            for end in (tf.floor(places), tf.math.ceil(places))
        )
        weights = tf.reshape(places - tf.floor(places), [-1, *[1] * (3 - axis)])
        resized = tf.where(stays, before, before + (after - before) * weights)
    return resized


def _places(old: Size, new: Size, align_corners: bool, half_pixel_centers: bool) -> tf.Tensor:
    length, count = (folded(tf.cast(each, tf.float32)) for each in (old, new))
    shift = 0.5 if half_pixel_centers else 0.0
    step = step_between_samples(length, count, align_corners)
    return folded(rounded_here(rounded_here(counting(count) + shift) * step) - shift)
