from typing import Any

from common.core.tensors import Array, Shape
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.windows import below_zero, pooling


def derive(
    image: Array, window: Shape, stride: Shape, padding: str, data_format: str, values: str
) -> dict[str, Any]:
    require(values != "specials")  # whether TensorFlow skips a NaN depends on the channel
    return pooling(image, window, stride, padding, data_format)


OP = Op(
    image=Tensor(
        ("float32", "bfloat16"),
        shapes=[(2, 5, 6, 7, 3), (1, 4, 5, 4, 19), (1, 1, 1, 1, 1), (0, 5, 6, 7, 3)],
        families={"negative": below_zero},
    ),
    window=Choice((3, 3, 3), (2, 2, 2), (1, 1, 1), (4, 1, 2), (5, 6, 7)),
    stride=Choice((2, 2, 2), (1, 1, 1), (1, 3, 4)),
    padding=OneOf("SAME", "VALID"),
    data_format=OneOf("NDHWC", "NCDHW"),
    derive=derive,
    picked=[
        dict(window=(2, 2, 2), padding="VALID"),
        dict(window=(4, 3, 2), stride=(1, 3, 4), data_format="NCDHW"),
        dict(values="infinities"),
    ],
    nightly=[dict(window=(7, 7, 9)), dict(values="infinities", window=(1, 1, 1))],
    bench=[dict(shape=(1, 16, 56, 56, 32), window=(2, 2, 2))],
)
