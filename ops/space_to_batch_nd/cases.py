import numpy as np

from common.core.data import INDEX_TYPES, REALS
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, Op, Tensor, require
from common.describe.margins import margins, require_sized_block


def derive(
    x: Array, block: Shape, pad: str, block_type: str, pad_type: str, const: object, shapes: str
) -> Arrays:
    require_sized_block(const, shapes)
    require(len(block) < x.ndim)
    paddings = margins(pad, len(block), pad_type)
    padded = x.shape[1 : 1 + len(block)] + paddings.sum(1)
    paddings[:, 1] += -padded % block  # up to whole blocks
    return {"block_shape": np.array(block, block_type), "paddings": paddings}


OP = Op(
    x=Tensor(
        REALS,
        shapes=[(2, 4, 6, 3), (2, 7), (2, 5, 67), (2, 3, 5, 4, 2), (1, 1, 1, 1), (0, 4, 6, 3)],
    ),
    block=Choice((2, 3), (2, 2), (3,), (1, 2), (2, 3, 2)),
    pad=Choice("uneven", "none", "before", "wide"),
    block_type=Choice(*INDEX_TYPES),
    pad_type=Choice(*INDEX_TYPES),
    derive=derive,
    const=["block_shape", "paddings"],
    picked=[
        dict(shape=(2, 2, 2, 4), block=(3,), pad="none"),
        dict(shape=(5, 4, 6, 3)),
    ],  # a block longer than its axis
    nightly=[
        dict(block=(1, 1)),
        dict(block=(1, 1), pad="none"),
        dict(shape=(2, 0, 6, 3)),  # the answer is all padding
        dict(shape=(1, 2, 3, 2, 3, 2), block=(2, 2, 2, 2), pad="after"),
    ],
    bench=[dict(shape=(1, 65, 65, 256), block=(4, 4), pad="even")],  # a dilated convolution
)
