from typing import Any

from common.core.data import NUMBERS
from common.core.tensors import Array, Shape
from common.describe import Choice, OneOf, Op, Tensor
from common.describe.windows import per_axis, window_attrs


def derive(image: Array, window: Shape, stride: Shape, rate: Shape, padding: str) -> dict[str, Any]:
    attrs = window_attrs(image, window, stride, padding, "NHWC", rate)
    return {"ksizes": per_axis(window, "NHWC"), "rates": attrs.pop("dilations"), **attrs}


OP = Op(
    image=Tensor(NUMBERS, shapes=[(2, 7, 8, 3), (1, 6, 67, 2), (1, 1, 1, 1), (0, 7, 8, 3)]),
    window=Choice((3, 3), (1, 1), (2, 4), (7, 8)),
    stride=Choice((2, 2), (1, 1), (4, 3)),
    rate=Choice((1, 1), (2, 3)),
    padding=OneOf("SAME", "VALID"),
    derive=derive,
    picked=[
        dict(window=(2, 3), stride=(1, 2), rate=(3, 2), padding="VALID"),
        dict(window=(2, 4), stride=(3, 1), rate=(1, 3)),  # the padding is odd
        dict(window=(1, 1), stride=(4, 4)),  # the strides leave pixels over
    ],
    nightly=[dict(window=(9, 12)), dict(shape=(1, 6, 5, 67))],
    bench=[dict(shape=(8, 224, 224, 3), window=(16, 16), stride=(16, 16), padding="VALID")],  # ViT
)
