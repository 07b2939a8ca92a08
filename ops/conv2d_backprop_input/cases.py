from collections.abc import Callable
from typing import Any

import numpy as np

from common.core.data import FLOATS
from common.core.tensors import Array, Shape
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.windows import (
    EXPLICIT_PADDING,
    laid_out,
    require_finite_if_dilated,
    safe_filters,
    window_attrs,
)


def derive(
    draw: Callable[[Shape], Array], features: Array, kernel: Shape, stride: Shape, dilation: Shape,
    spare: Shape, depth: int, padding: str, data_format: str, listed: str, values: str,
) -> dict[str, Any]:  # fmt: skip
    batch, *steps, channels = features.shape
    size = np.subtract(steps, 1) * stride + 1 + np.minimum(spare, np.subtract(stride, 1))
    if padding != "SAME":
        size += np.subtract(kernel, 1) * dilation
    if padding == "EXPLICIT":
        size -= np.sum(EXPLICIT_PADDING, axis=1)
    require(channels and min(*steps, *size) > 0)
    require_finite_if_dilated(values, dilation)
    image = np.empty((batch, *size, depth))
    shape = laid_out(image, data_format).shape
    return {
        "features": laid_out(features, data_format),
        # The CPU kernel has no groups.
        "filters": safe_filters(draw((*kernel, depth, channels)), values),
        "sizes": np.array(dict(all=shape, no_batch=shape[1:], spatial=size)[listed], "int32"),
        **window_attrs(image, kernel, stride, padding, data_format, dilation),
    }


OP = Op(
    features=Tensor(
        (*FLOATS, "int32"), shapes=[(2, 4, 5, 3), (1, 5, 6, 17), (1, 1, 1, 1), (0, 4, 5, 3)]
    ),
    kernel=Choice((3, 3), (1, 1), (2, 4)),
    stride=Choice((2, 2), (1, 1), (3, 2)),
    dilation=Choice((1, 1), (2, 3)),
    spare=Choice((2, 2), (0, 0), (1, 0)),  # rows and columns too few for one more stride
    depth=Choice(2, 17),  # channels of the image
    padding=OneOf("SAME", "VALID", "EXPLICIT"),
    data_format=OneOf("NHWC", "NCHW"),
    listed=Choice("all"),  # which of the sizes are given; the picks have the other ways
    derive=derive,
    const=["filters", "sizes"],
    rounds=True,
    picked=[
        dict(dilation=(2, 3)),
        dict(kernel=(2, 4), spare=(1, 0), data_format="NCHW"),
        dict(padding="VALID"),
        dict(padding="EXPLICIT", stride=(3, 2)),
        dict(padding="EXPLICIT", dilation=(2, 3), data_format="NCHW"),
        dict(kernel=(2, 2), stride=(3, 4), spare=(2, 3)),  # the strides leave gaps
        dict(listed="no_batch", shapes="resized"),
        dict(listed="spatial"),
    ],
    bench=[dict(shape=(1, 28, 28, 128), kernel=(4, 4), depth=64)],
)
