from collections.abc import Callable
from typing import Any

from common.core.data import FLOATS
from common.core.tensors import Array, Shape
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.windows import laid_out, safe_filters, window_attrs


def derive(
    draw: Callable[[Shape], Array], image: Array, kernel: Shape, stride: Shape, dilation: Shape,
    groups: int, depth: int, padding: str, data_format: str, values: str,
) -> dict[str, Any]:  # fmt: skip
    channels = image.shape[-1]
    require(channels and channels % groups == 0)
    return {
        "image": laid_out(image, data_format),
        "filters": safe_filters(draw((*kernel, channels // groups, depth * groups)), values),
        **window_attrs(image, kernel, stride, padding, data_format, dilation),
    }


OP = Op(
    # Odd and even sizes pad differently, and 3, 16 and 67 channels each have kernels of their own.
    image=Tensor(
        (*FLOATS, "int32"),
        shapes=[
            (2, 7, 8, 4),
            (1, 8, 7, 3),
            (1, 5, 6, 16),
            (1, 4, 5, 67),
            (1, 1, 1, 6),
            (0, 7, 8, 4),
        ],
    ),
    kernel=Choice((3, 3), (1, 1), (2, 4), (5, 1)),
    stride=Choice((1, 1), (2, 2), (1, 3)),
    dilation=Choice((1, 1), (2, 1), (2, 3)),
    groups=Choice(1, 2, 4),
    depth=Choice(3, 1, 17),  # output channels for each group
    padding=OneOf("SAME", "VALID", "EXPLICIT"),
    data_format=OneOf("NHWC", "NCHW"),
    derive=derive,
    const=["filters"],
    rounds=True,
    picked=[dict(stride=(2, 2)), dict(padding="VALID"), dict(groups=2, shapes="dynamic")],
    bench=[
        dict(shape=(1, 56, 56, 64), depth=64),
        dict(shape=(1, 224, 224, 3), kernel=(7, 7), stride=(2, 2), depth=64),
    ],
)
