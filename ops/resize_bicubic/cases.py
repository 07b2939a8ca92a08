import numpy as np

from common.core.data import FLOATS, SIGNED
from common.core.tensors import Array, Arrays, Shape
from common.core.tolerance import Rounding
from common.describe import Choice, OneOf, Op, Tensor, require


def derive(images: Array, to: Shape, align_corners: bool, half_pixel_centers: bool) -> Arrays:
    require(all(images.shape[1:]) and not (align_corners and half_pixel_centers))
    return {"size": np.array(to, "int32")}


OP = Op(
    images=Tensor(
        (*FLOATS, *SIGNED, "uint8", "uint16"), shapes=[(2, 5, 6, 3), (1, 5, 3, 67), (1, 1, 1, 1)]
    ),
    to=Choice((7, 11), (3, 17), (1, 1)),
    align_corners=OneOf(False, True),
    half_pixel_centers=OneOf(False, True),
    derive=derive,
    const=["size"],
    rounds=Rounding(terms=16),
    picked=[
        # Far along a row, the last digit of a position decides which of 1024 steps it takes.
        dict(shape=(1, 3, 1999, 1), to=(2, 1777), half_pixel_centers=True, const="none"),
    ],
    nightly=[
        dict(shape=(1, 480, 640, 3), to=(224, 224), half_pixel_centers=True, shapes=shapes)
        for shapes in ("static", "dynamic")
    ],
    bench=[dict(shape=(1, 480, 640, 3), to=(224, 224), half_pixel_centers=True)],
)
