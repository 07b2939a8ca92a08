import numpy as np

from common.core.data import FLOATS, SIGNED
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require


def derive(images: Array, to: Shape, align_corners: bool) -> Arrays:
    require(min(images.shape[1:3]) > align_corners)  # or a sample has no area
    require(images.shape[3])
    return {"size": np.array(to, "int32")}


OP = Op(
    images=Tensor(
        (*FLOATS, *SIGNED, "uint8", "uint16"), shapes=[(2, 8, 7, 3), (1, 5, 3, 67), (1, 1, 1, 1)]
    ),
    to=Choice((3, 5), (4, 17), (1, 1)),
    align_corners=OneOf(False, True),
    derive=derive,
    const=["size"],
    rounds=True,
    nightly=[dict(shape=(1, 120, 160, 3), to=(56, 56), shapes=s) for s in ("static", "dynamic")],
    bench=[dict(shape=(1, 480, 640, 3), to=(224, 224))],
)
