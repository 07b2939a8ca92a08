from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts import fence
from common.repairs.parts.division import float_quotient
from common.repairs.parts.places import rows_at
from common.repairs.parts.sizes import Size, listed, sizes_of


def cast_image(original: Callable[..., Any], image: tf.Tensor) -> Any:
    """The image is now cast to float32 first."""
    return original(image=tf.cast(image, tf.float32))


def gather_samples(
    image: tf.Tensor,
    boxes: tf.Tensor,
    box_ind: tf.Tensor,
    crop_size: tf.Tensor,
    method: str,
    extrapolation_value: float,
) -> tf.Tensor:
    """The samples are now placed as TensorFlow places them, and gathered from the image."""
    batch, height, width, depth = sizes_of(image)
    pixels = tf.reshape(tf.cast(image, tf.float32), [batch * height * width, depth])
    down, across = listed(tf.reshape(crop_size, [2]))
    top, left, bottom, right = tf.unstack(tf.reshape(boxes, [-1, 4, 1]), axis=1)
    y, is_y_inside = (tf.expand_dims(each, 2) for each in _samples(top, bottom, height, down))
    x, is_x_inside = (tf.expand_dims(each, 1) for each in _samples(left, right, width, across))
    first_rows = tf.reshape(box_ind, [-1, 1, 1]) * height

    def pixel(row: tf.Tensor, column: tf.Tensor) -> tf.Tensor:
        row, column = fence(tf.cast(row, tf.int32)), fence(tf.cast(column, tf.int32))
        return rows_at(pixels, (first_rows + row) * width + column)

    def between(place: tf.Tensor, read: Callable[[tf.Tensor], tf.Tensor]) -> tf.Tensor:
        before, after = read(tf.floor(place)), read(tf.math.ceil(place))
        return before + (after - before) * tf.expand_dims(place - tf.floor(place), 3)

    if method == "nearest":
        crops = pixel(_rounded(y), _rounded(x))
    else:
        crops = between(y, lambda row: between(x, lambda column: pixel(row, column)))
    return tf.where(tf.expand_dims(is_y_inside & is_x_inside, 3), crops, extrapolation_value)


def _samples(
    start: tf.Tensor, stop: tf.Tensor, size: Size, count: Size
) -> tuple[tf.Tensor, tf.Tensor]:
    """Along one axis, for each box: the places, and which are inside. The others are put at 0."""
    last, gaps = tf.cast(size - 1, tf.float32), tf.cast(tf.maximum(count - 1, 1), tf.float32)
    step = float_quotient(fence((stop - start) * last), gaps)
    # The fences keep a product from being fused with the sum, which would round otherwise.
    spread = fence(start * last) + fence(tf.cast(tf.range(count), tf.float32) * step)
    places = tf.where(count > 1, spread, 0.5 * fence(start + stop) * last)
    are_inside = (places >= 0) & (places <= last)
    return tf.where(are_inside, places, 0.0), are_inside


def _rounded(place: tf.Tensor) -> tf.Tensor:
    """A half goes up."""
    return tf.where(place - tf.floor(place) < 0.5, tf.floor(place), tf.math.ceil(place))
