import math

import numpy as np

from common.core.data import INDEX_TYPES, REALS
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, Op, Tensor, require
from common.describe.margins import margins, require_sized_block


def derive(
    x: Array, block: Shape, crop: str, block_type: str, crop_type: str, const: object, shapes: str
) -> Arrays:
    require_sized_block(const, shapes)
    require(len(block) < x.ndim and len(x) % math.prod(block) == 0)
    crops = margins(crop, len(block), crop_type)
    require(np.all(crops.sum(1) <= np.multiply(x.shape[1 : 1 + len(block)], block)))
    return {"block_shape": np.array(block, block_type), "crops": crops}


OP = Op(
    x=Tensor(
        REALS,
        shapes=[(12, 7, 6, 2), (12, 7), (6, 3, 67), (24, 2, 4, 3, 2), (12, 1, 1, 1), (0, 3, 4, 2)],
    ),
    block=Choice((2, 3), (2, 2), (3,), (1, 2), (2, 3, 2)),
    crop=Choice("uneven", "none", "after", "wide"),
    block_type=Choice(*INDEX_TYPES),
    crop_type=Choice(*INDEX_TYPES),
    derive=derive,
    const=["block_shape", "crops"],
    nightly=[
        dict(block=(1, 1)),
        dict(block=(1, 1), crop="none"),
        dict(shape=(4, 1, 3, 2), block=(2, 2), crop="even"),  # all of one axis is cropped
        dict(shape=(16, 2, 2, 2, 2, 2), block=(2, 2, 2, 2), crop="after"),
    ],
    bench=[dict(shape=(16, 17, 17, 256), block=(4, 4), crop="after")],  # a dilated convolution
)
