from typing import Any

import numpy as np

from common.core.case import Case
from common.core.data import FLOATS, SIGNED
from common.core.tensors import Array, Shape
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.windows import below_zero, pooling


def derive(
    image: Array, window: Shape, stride: Shape, padding: str, data_format: str, op: str
) -> dict[str, Any]:
    derived = pooling(image, window, stride, padding, data_format)
    if op == "MaxPool":
        return derived
    require(padding != "EXPLICIT")
    return derived | {name: np.array(derived[name], "int32") for name in ("ksize", "strides")}


ACROSS_CHANNELS = Case(
    "across_channels",
    {"image": np.arange(16, dtype="float32").reshape(1, 2, 2, 4)},
    dict(ksize=[1, 1, 1, 2], strides=[1, 1, 1, 2], padding="VALID"),
)

OP = Op(
    image=Tensor(
        (*FLOATS, *SIGNED, "uint8", "uint16"),
        shapes=[(2, 7, 8, 3), (1, 6, 5, 67), (1, 1, 1, 1), (0, 7, 8, 3)],
        families={"negative": below_zero},
    ),
    window=Choice((3, 3), (2, 2), (1, 1), (3, 5), (7, 8)),
    stride=Choice((2, 2), (1, 1), (4, 3)),
    padding=OneOf("SAME", "VALID", "EXPLICIT"),
    data_format=OneOf("NHWC", "NCHW"),
    op=OneOf("MaxPool", "MaxPoolV2"),
    derive=derive,
    const=["ksize", "strides"],
    picked=[
        dict(window=(2, 2), padding="VALID"),  # the last row is left over
        dict(window=(3, 5), padding="EXPLICIT", values="negative"),
        dict(window=(3, 5), padding="EXPLICIT", data_format="NCHW"),
        dict(window=(2, 5), stride=(3, 1), op="MaxPoolV2"),
        ACROSS_CHANNELS,
    ],
    nightly=[
        dict(window=(9, 12)),
        dict(op="MaxPoolV2", const=["ksize"]),
        dict(op="MaxPoolV2", const=["strides"]),
        dict(values="specials", window=(1, 1), stride=(1, 1)),
    ],
    bench=[dict(shape=(1, 112, 112, 64))],
)
