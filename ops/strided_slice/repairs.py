from typing import NamedTuple

import tensorflow as tf

from common.repairs.parts import can_be_fenced, fence
from common.repairs.parts.sizes import Size, choose, listed, sizes_of


class _Cut(NamedTuple):
    """What is taken along one axis. A bound of None is left to a mask."""

    begin: Size = None
    end: Size = None
    stride: Size = 1


def slice_and_reshape(
    input: tf.Tensor,
    begin: tf.Tensor,
    end: tf.Tensor,
    strides: tf.Tensor,
    begin_mask: int,
    end_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
    shrink_axis_mask: int,
) -> tf.Tensor:
    """Replaced by a plain slice of each axis, and a Reshape that adds and drops axes."""
    sizes = sizes_of(input)
    terms = list(zip(listed(begin), listed(end), listed(strides), strict=True))
    named = sum(not (ellipsis_mask | new_axis_mask) >> n & 1 for n in range(len(terms)))
    cuts: list[_Cut] = []
    kept: list[int | None] = []  # for each axis of the result, the input's, or None if it is new

    def take_whole(count: int) -> None:
        kept.extend(range(len(cuts), len(cuts) + count))
        cuts.extend([_Cut()] * count)

    for n, (start, stop, stride) in enumerate(terms):
        if ellipsis_mask >> n & 1:
            take_whole(len(sizes) - named)
        elif new_axis_mask >> n & 1:
            kept.append(None)
        elif shrink_axis_mask >> n & 1:
            cuts.append(_item(start, sizes[len(cuts)]))
        else:
            kept.append(len(cuts))
            start = None if begin_mask >> n & 1 else start
            stop = None if end_mask >> n & 1 else stop
            cuts.append(_range(start, stop, stride, sizes[len(cuts)]))
    take_whole(len(sizes) - len(cuts))
    sliced = _sliced(input, cuts)
    left = sizes_of(sliced)
    return tf.reshape(sliced, [1 if axis is None else left[axis] for axis in kept])


def _item(place: Size, size: Size) -> _Cut:
    if isinstance(place, int):
        return _Cut(place, place + 1 or None)
    return _Cut(place, choose(tf.equal(place, -1), size, place + 1))


def _range(begin: Size, end: Size, stride: Size, size: Size) -> _Cut:
    backwards, is_fed = stride < 0, not isinstance(stride, int)
    if backwards is False:
        return _Cut(begin, end, stride)
    if end is None and (is_fed or begin is not None):
        end = choose(backwards, -size - 1, size)
    if begin is None:
        return _Cut(choose(backwards, -1, 0) if is_fed else None, end, stride)
    takes_nothing = begin < -size if backwards is True else backwards & (begin < -size)
    return _Cut(choose(takes_nothing, 0, begin), choose(takes_nothing, 0, end), stride)


def _sliced(x: tf.Tensor, cuts: list[_Cut]) -> tf.Tensor:
    are_whole = [cut.begin is None and cut.end is None and cut.stride == 1 for cut in cuts]
    if all(are_whole):
        return fence(x) if can_be_fenced(x) else x
    sliced = x[tuple(slice(*cut) for cut in cuts)]
    # With fed strides, TensorFlow forgets even the rank.
    sliced.set_shape([x.shape[n] if is_whole else None for n, is_whole in enumerate(are_whole)])
    return sliced
