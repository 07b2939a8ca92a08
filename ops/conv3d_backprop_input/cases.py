from collections.abc import Callable
from typing import Any

import numpy as np

from common.core.data import FLOATS, INDEX_TYPES
from common.core.tensors import Array, Shape
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.windows import laid_out, require_finite_if_dilated, safe_filters, window_attrs


def derive(
    draw: Callable[[Shape], Array], features: Array, kernel: Shape, stride: Shape, dilation: Shape,
    spare: Shape, depth: int, padding: str, data_format: str, index: str, values: str,
) -> dict[str, Any]:  # fmt: skip
    batch, *steps, channels = features.shape
    size = np.subtract(steps, 1) * stride + 1 + np.minimum(spare, np.subtract(stride, 1))
    if padding == "VALID":
        size += np.subtract(kernel, 1) * dilation
    require(channels and min(steps))
    require_finite_if_dilated(values, dilation)
    image = np.empty((batch, *size, depth))
    return {
        "features": laid_out(features, data_format),
        "filters": safe_filters(draw((*kernel, depth, channels)), values),
        "sizes": np.array(laid_out(image, data_format).shape, index),
        **window_attrs(image, kernel, stride, padding, data_format, dilation),
    }


OP = Op(
    features=Tensor(
        FLOATS, shapes=[(2, 3, 4, 5, 3), (1, 4, 2, 3, 17), (1, 1, 1, 1, 1), (0, 3, 4, 5, 3)]
    ),
    kernel=Choice((3, 3, 3), (1, 1, 1), (2, 3, 4)),
    stride=Choice((2, 2, 2), (1, 1, 1), (3, 1, 2)),
    dilation=Choice((1, 1, 1), (2, 1, 3)),
    spare=Choice((2, 2, 2), (0, 0, 0), (1, 0, 1)),  # pixels too few for one more stride
    depth=Choice(2, 17),  # channels of the image
    padding=OneOf("SAME", "VALID"),
    data_format=OneOf("NDHWC", "NCDHW"),
    index=Choice(*INDEX_TYPES),
    derive=derive,
    const=["filters", "sizes"],
    rounds=True,
    picked=[dict(padding="VALID"), dict(kernel=(2, 3, 4), stride=(3, 1, 2), data_format="NCDHW")],
    nightly=[dict(kernel=(2, 2, 2), stride=(3, 3, 3), padding="VALID")],  # the strides leave gaps
    bench=[dict(shape=(1, 8, 16, 16, 64), kernel=(2, 2, 2), depth=32)],  # a 3-D U-Net's way up
)
