from collections.abc import Callable
from typing import Any

from common.core.data import FLOATS
from common.core.tensors import Array, Shape
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.windows import laid_out, require_finite_if_dilated, safe_filters, window_attrs


def derive(
    draw: Callable[[Shape], Array], image: Array, kernel: Shape, stride: Shape, dilation: Shape,
    depth: int, padding: str, data_format: str, values: str,
) -> dict[str, Any]:  # fmt: skip
    require(image.shape[-1])
    require_finite_if_dilated(values, dilation)
    require(padding == "SAME" or dilation[1] == dilation[2])  # TensorFlow's shape rule swaps them
    return {
        "image": laid_out(image, data_format),
        # The CPU kernel has no groups.
        "filters": safe_filters(draw((*kernel, image.shape[-1], depth)), values),
        **window_attrs(image, kernel, stride, padding, data_format, dilation),
    }


OP = Op(
    image=Tensor(
        FLOATS, shapes=[(2, 5, 6, 7, 3), (1, 6, 5, 4, 17), (1, 1, 1, 1, 1), (0, 5, 6, 7, 3)]
    ),
    kernel=Choice((3, 3, 3), (1, 1, 1), (2, 3, 4)),
    stride=Choice((1, 1, 1), (2, 2, 2), (3, 1, 2)),
    dilation=Choice((1, 1, 1), (2, 1, 1), (1, 2, 3)),
    depth=Choice(2, 17),  # output channels
    padding=OneOf("SAME", "VALID"),
    data_format=OneOf("NDHWC", "NCDHW"),
    derive=derive,
    const=["filters"],
    rounds=True,
    picked=[
        dict(stride=(2, 2, 2), padding="VALID"),
        dict(kernel=(2, 3, 4), stride=(3, 1, 2)),
        dict(stride=(3, 1, 2), dilation=(1, 2, 3), data_format="NCDHW"),
    ],
    bench=[dict(shape=(1, 8, 28, 28, 32), depth=32)],
)
