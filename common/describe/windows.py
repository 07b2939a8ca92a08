"""What convolutions and poolings share: a window that slides over an image in either layout."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from common.core.data import SIGNED, UNSIGNED, distinct
from common.core.tensors import Array, Shape, is_float
from common.describe.fields import IDLE, require

# Above and below, then left and right. All differ and none is 0, so that any mix-up shows.
EXPLICIT_PADDING = ((2, 1), (3, 4))


def laid_out(image: Array, data_format: str) -> Array:
    """A Tensor's shapes have their channels last. This moves them to where the format has them."""
    return np.moveaxis(image, -1, 1).copy() if data_format.startswith("NC") else image


def per_axis(spatial: Sequence[Any], data_format: str, others: Any = 1) -> list[Any]:
    """A value for each spatial axis, with `others` for the batch and the channels."""
    return (
        [others, others, *spatial] if data_format.startswith("NC") else [others, *spatial, others]
    )


def window_attrs(
    image: Array,
    window: Sequence[int],
    strides: Sequence[int],
    padding: str,
    data_format: str,
    dilations: Sequence[int] | None = None,
    explicit: Sequence[tuple[int, int]] = EXPLICIT_PADDING,
) -> dict[str, Any]:
    """The strides, dilations and explicit paddings of a window that must fit the padded image.

    It also tells the sweep where the choices `stride`, `dilation` and `padding` do nothing.
    """
    pads = explicit if padding == "EXPLICIT" else [(0, 0)] * len(window)
    idle, padded = set(), False
    for size, taps, stride, step, pad in zip(
        image.shape[1:-1], window, strides, dilations or [1] * len(window), pads, strict=True
    ):
        span = (taps - 1) * step + 1
        require(size and (padding == "SAME" or size + sum(pad) >= span))
        # Where SAME leaves two pixels over, TensorFlow's 3-D kernels crop, against its own rule.
        require(len(window) < 3 or padding != "SAME" or (size - 1) % stride - span < 1)
        room = size - 1 if padding == "SAME" else size + sum(pad) - span  # for the window to move
        if stride > max(room, 1):
            idle.add("stride")
        if step > 1 and 1 in (taps, size):
            idle.add("dilation")
        padded |= any(pad) if padding == "EXPLICIT" else span > (size - 1) % stride + 1
    attrs = {
        "strides": per_axis(strides, data_format),
        IDLE: idle if padded else {*idle, "padding"},
    }
    if dilations:
        attrs["dilations"] = per_axis(dilations, data_format)
    if padding == "EXPLICIT":
        attrs["explicit_paddings"] = np.ravel(per_axis(pads, data_format, (0, 0))).tolist()
    return attrs


def pooling(
    image: Array, window: Shape, stride: Shape, padding: str, data_format: str
) -> dict[str, Any]:
    """The `derive` of a pooling. TensorFlow wants its padding narrower than the window."""
    narrow = [
        (min(before, taps - 1), min(after, taps - 1))
        for (before, after), taps in zip(EXPLICIT_PADDING, window, strict=False)
    ]
    return {
        "image": laid_out(image, data_format),
        "ksize": per_axis(window, data_format),
        **window_attrs(image, window, stride, padding, data_format, explicit=narrow),
    }


def require_finite_if_dilated(values: str, dilation: Shape) -> None:
    """Where TensorFlow cannot dilate, its filters get zeros, and those would spread a NaN."""
    require(max(dilation) == 1 or values not in ("specials", "infinities"))


def safe_filters(filters: Array, values: str) -> Array:
    """A product that overflows alone can stay finite in a fused sum, so the order would decide."""
    could_overflow = values == "extremes" and is_float(filters)
    return (filters / 2).astype(filters.dtype) if could_overflow else filters


def below_zero(rng: Generator, dtype: str, shape: Shape) -> Array:
    """A fill that loses to padding, if a maximum takes that for zeros."""
    require(dtype not in UNSIGNED)
    values = -1 - np.abs(distinct(rng, dtype, shape).astype(np.float64))
    return np.asarray(values.clip(np.iinfo(dtype).min) if dtype in SIGNED else values).astype(dtype)
