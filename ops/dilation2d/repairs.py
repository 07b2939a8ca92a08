from collections.abc import Callable
from itertools import product
from typing import Any

import tensorflow as tf

from common.repairs.parts import require
from common.repairs.parts.folding import folded
from common.repairs.parts.sizes import blank, is_empty, sizes_of

_MOST_TAPS = 1024  # each takes a few nodes


def shifted_maxima(
    input: tf.Tensor, filter: tf.Tensor, strides: list[int], rates: list[int], padding: str,
    original: Callable[..., Any],
) -> tf.Tensor:  # fmt: skip
    """Replaced by the largest of shifted images, for floats and a fixed window of up to 1024."""
    if is_empty(input):
        return blank(original())
    window = filter.shape[:2]
    require(input.dtype.is_floating and 0 < (window.num_elements() or 0) <= _MOST_TAPS)
    image, filter = tf.cast(input, tf.float32), tf.cast(filter, tf.float32)
    spans = [(taps - 1) * rate for taps, rate in zip(window, rates[1:3], strict=True)]
    if padding == "SAME":
        sizes = zip(sizes_of(image)[1:3], strides[1:3], spans, strict=True)
        margins = [tf.maximum(span - (size - 1) % stride, 0) for size, stride, span in sizes]
        pads = folded([[0, 0], *([n // 2, n - n // 2] for n in margins), [0, 0]])
        image = tf.pad(image, pads, constant_values=float("-inf"))
    largest = tf.constant(max(float(input.dtype.min), float(tf.float32.min)))
    for row, column in product(*map(range, window)):
        down, across = row * rates[1], column * rates[2]
        rows = slice(down, down - spans[0] or None, strides[1])
        columns = slice(across, across - spans[1] or None, strides[2])
        value = image[:, rows, columns] + folded(filter[row, column])
        largest = tf.where(largest < value, value, largest)  # as TensorFlow, it passes over NaN
    return tf.cast(largest, input.dtype)
