import numpy as np

from common.core.data import FLOATS, SIGNED
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require


def derive(images: Array, to: Shape, align_corners: bool, half_pixel_centers: bool) -> Arrays:
    require(all(images.shape[1:]) and not (align_corners and half_pixel_centers))
    return {"size": np.array(to, "int32")}


GRIDS = [{}, dict(align_corners=True), dict(half_pixel_centers=True)]

OP = Op(
    images=Tensor(
        (*FLOATS, *SIGNED, "uint8", "uint16"),
        shapes=[(2, 4, 6, 3), (1, 5, 3, 67), (1, 1, 1, 1), (0, 4, 6, 3)],
    ),
    to=Choice((8, 12), (2, 3), (7, 11), (3, 17), (1, 1), (4, 6)),
    align_corners=OneOf(False, True),
    half_pixel_centers=OneOf(False, True),
    derive=derive,
    const=["size"],
    picked=[
        dict(to=(7, 11), align_corners=True),  # every other sample is halfway between two pixels
        dict(to=(2, 3), half_pixel_centers=True),  # and here each is on the edge of one
        *(dict(to=(3, 17), **grid) for grid in GRIDS),
    ],
    # Some samples fall on an edge, by ratios that float32 does not hold.
    nightly=[
        dict(shape=shape, to=to, **grid)
        for shape, to in [
            ((1, 14, 26, 1), (46, 22)),
            ((1, 21, 28, 2), (6, 2)),
            ((1, 2, 10, 1), (41, 3)),
        ]
        for grid in GRIDS
    ],
    bench=[dict(shape=(1, 40, 40, 256), to=(80, 80), half_pixel_centers=True)],
)
