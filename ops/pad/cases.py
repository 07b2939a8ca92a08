from collections.abc import Callable

import numpy as np

from common.core.data import EVERY_TYPE, INDEX_TYPES
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor
from common.describe.margins import MARGINS, margins


def derive(
    draw: Callable[[Shape], Array], x: Array, pad: str, fill: str | float, index: str, op: str
) -> Arrays:
    filler = draw(()) if fill == "any" else np.array(fill, x.dtype)
    return {"paddings": margins(pad, x.ndim, index)} | ({"filler": filler} if op == "PadV2" else {})


OP = Op(
    x=Tensor(EVERY_TYPE),
    pad=Choice(*MARGINS),
    fill=Choice("any"),
    index=Choice(*INDEX_TYPES),
    op=OneOf("PadV2", "Pad"),
    derive=derive,
    const=["paddings", "filler"],
    picked=[dict(op="Pad", shape=(2, 4, 5, 3)), dict(fill=-2.625), dict(fill=-np.inf)],
    nightly=[
        dict(fill=np.nan),
        dict(fill=0.1, const=["paddings"]),
        dict(shape=(2, 2, 3, 2, 2, 3)),
        dict(dtype="int32", fill=2**24 + 1),
        dict(dtype="int32", fill=2**31 - 1),
        dict(dtype="int32", fill=2**24 + 1, const=["paddings"]),
        dict(dtype="bool", fill=1),
        *(dict(op="Pad", dtype=t) for t in ("int32", "float16", "bool", "string", "complex64")),
    ],
    bench=[dict(shape=(1, 112, 112, 96), pad="inner", op="Pad")],
)
