import tensorflow as tf

from common.repairs.parts import fence, require
from common.repairs.parts.integers import as_signed
from common.repairs.parts.sizes import Size, is_empty, sizes_of

_LARGEST_WINDOW = 256  # each of its pixels takes a few nodes


def compare_in_turn(
    input: tf.Tensor,
    ksize: list[int],
    strides: list[int],
    padding: str,
    include_batch_in_index: bool,
    Targmax: str,
) -> list[tf.Tensor]:
    """The pixels of the windows are now gathered, and compared one after another."""
    require(ksize[1] * ksize[2] <= _LARGEST_WINDOW and not is_empty(input))
    batch, height, width, depth = sizes_of(input)
    rows = _offsets(height, ksize[1], strides[1], padding)
    columns = _offsets(width, ksize[2], strides[2], padding)
    bands = [(row, tf.gather(input, row, axis=1)) for row in rows]
    (best, place), *others = (
        (
            tf.gather(band, column, axis=2),
            tf.expand_dims(tf.expand_dims(row, 1) * width + column, 2),
        )
        for row, band in bands
        for column in columns
    )
    for pixels, own_place in others:
        is_larger = fence(_less(best, pixels))
        best, place = tf.where(is_larger, pixels, best), tf.where(is_larger, own_place, place)
    image_size = height * width * depth if include_batch_in_index else 0
    starts = tf.reshape(tf.range(batch) * image_size, [batch, 1, 1, 1]) + tf.range(depth)
    return [best, tf.cast(starts + fence(place) * depth, Targmax)]


def _less(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Integers are compared as floats, so those that seem equal are told apart by subtracting."""
    if x.dtype.is_floating or x.dtype.size < 4:
        return x < y
    return (x < y) | (tf.equal(x, y) & (fence(as_signed(x) - as_signed(y)) < 0))


def _offsets(size: Size, window: int, stride: int, padding: str) -> list[tf.Tensor]:
    """For each place in the window, its pixel in every window. Padding repeats the edge."""
    starts = tf.range(0, size if padding == "SAME" else size - window + 1, stride)
    if padding == "SAME":
        starts -= tf.maximum((sizes_of(starts)[0] - 1) * stride + window - size, 0) // 2
    return [tf.clip_by_value(starts + n, 0, size - 1) for n in range(window)]
