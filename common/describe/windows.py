"""What convolutions and poolings share: a window that slides over an image in either layout."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from common.core.tensors import Array
from common.describe.fields import require

# Before and after, for each spatial axis. All differ, so that a swap of any two shows.
EXPLICIT_PADDING = ((1, 0), (0, 2), (2, 1))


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
) -> dict[str, Any]:
    """The strides, dilations and explicit paddings of a window that must fit the padded image."""
    pads = EXPLICIT_PADDING[: len(window)] if padding == "EXPLICIT" else [(0, 0)] * len(window)
    for size, taps, step, pad in zip(
        image.shape[1:-1], window, dilations or [1] * len(window), pads, strict=True
    ):
        require(size and (padding == "SAME" or size + sum(pad) > (taps - 1) * step))
    attrs = {"strides": per_axis(strides, data_format)}
    if dilations:
        attrs["dilations"] = per_axis(dilations, data_format)
    if padding == "EXPLICIT":
        attrs["explicit_paddings"] = np.ravel(per_axis(pads, data_format, (0, 0))).tolist()
    return attrs
