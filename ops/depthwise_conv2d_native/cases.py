from collections.abc import Callable
from typing import Any

from common.core.data import FLOATS
from common.core.tensors import Array, Shape
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.windows import laid_out, require_finite_if_dilated, safe_filters, window_attrs


def derive(
    draw: Callable[[Shape], Array], image: Array, kernel: Shape, stride: int, dilation: Shape,
    multiplier: int, padding: str, data_format: str, values: str,
) -> dict[str, Any]:  # fmt: skip
    require(image.shape[-1])
    require_finite_if_dilated(values, dilation)
    return {
        "image": laid_out(image, data_format),
        "filters": safe_filters(draw((*kernel, image.shape[-1], multiplier)), values),
        **window_attrs(image, kernel, (stride, stride), padding, data_format, dilation),
    }


OP = Op(
    image=Tensor(
        FLOATS, shapes=[(2, 7, 8, 3), (1, 8, 7, 16), (1, 4, 5, 67), (1, 1, 1, 1), (0, 7, 8, 3)]
    ),
    kernel=Choice((3, 3), (1, 1), (2, 4), (5, 5)),
    stride=Choice(1, 2, 3),  # TensorFlow wants the same down and across
    dilation=Choice((1, 1), (2, 1), (2, 3)),
    multiplier=Choice(1, 2, 3),
    padding=OneOf("SAME", "VALID", "EXPLICIT"),
    data_format=OneOf("NHWC", "NCHW"),
    derive=derive,
    const=["filters"],
    rounds=True,
    picked=[
        dict(stride=2, multiplier=2),
        dict(kernel=(2, 4), dilation=(2, 1), padding="VALID"),
        dict(stride=2, dilation=(2, 3), multiplier=3, data_format="NCHW"),
        dict(shape=(1, 4, 5, 67)),
        dict(shape=(1, 4, 5, 67), kernel=(5, 5), dilation=(2, 1), multiplier=2, data_format="NCHW"),
    ],
    bench=[dict(shape=(1, 112, 112, 32)), dict(shape=(1, 28, 28, 240), kernel=(5, 5), stride=2)],
)
