from typing import Any

from common.core.data import REALS
from common.core.tensors import Array, Shape
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.windows import below_zero, per_axis, window_attrs


def derive(image: Array, window: Shape, stride: Shape | str, padding: str) -> dict[str, Any]:
    require(image.size)
    steps = window if isinstance(stride, str) else stride
    return {
        "ksize": per_axis(window, "NHWC"),
        **window_attrs(image, window, steps, padding, "NHWC"),
    }


OP = Op(
    image=Tensor(
        REALS,
        shapes=[(2, 7, 8, 3), (1, 6, 5, 67), (1, 1, 1, 1)],
        families={"negative": below_zero},
    ),
    window=Choice((2, 2), (3, 3), (1, 1), (3, 5)),
    stride=Choice("window"),
    padding=OneOf("SAME", "VALID"),
    Targmax=OneOf("int64", "int32"),
    include_batch_in_index=OneOf(False, True),
    derive=derive,
    outputs=["pooled", "places"],
    picked=[
        dict(values="ties"),  # the first of the largest wins
        dict(include_batch_in_index=True, padding="VALID"),
        dict(window=(3, 3), stride=(2, 2)),
        dict(window=(3, 5), shapes="dynamic"),
    ],
    nightly=[
        dict(stride=(1, 1), padding="VALID"),
        dict(stride=(4, 3), include_batch_in_index=True),
        dict(shape=(2, 47, 41, 3), window=(1, 1), include_batch_in_index=True),  # every index
        dict(window=(1, 1), values="specials"),
        dict(window=(1, 1), values="extremes", dtype="int8", include_batch_in_index=True),
        dict(window=(3, 3), values="extremes", dtype="uint32", shapes="resized"),
    ],
    bench=[dict(shape=(1, 112, 112, 64))],
)
