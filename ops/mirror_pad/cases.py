import numpy as np

from common.core.data import EVERY_TYPE, INDEX_TYPES
from common.core.tensors import Array, Arrays
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.margins import MARGINS, margins


def derive(x: Array, pad: str, mode: str, index: str) -> Arrays:
    most = np.array(x.shape, index) - (mode == "REFLECT")  # which does not repeat the border
    require(np.all(most >= 0))
    return {"paddings": np.minimum(margins(pad, x.ndim, index), most[:, None])}


OP = Op(
    x=Tensor(EVERY_TYPE),
    pad=Choice(*MARGINS),
    mode=OneOf("REFLECT", "SYMMETRIC"),
    index=Choice(*INDEX_TYPES),
    derive=derive,
    const=["paddings"],
    picked=[
        dict(shape=(2, 4, 5, 3), mode="SYMMETRIC"),
        dict(pad="wide"),
        dict(pad="wide", mode="SYMMETRIC"),
    ],
    bench=[dict(shape=(1, 128, 128, 64), pad="inner")],
)
