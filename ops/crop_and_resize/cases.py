import numpy as np
from numpy.random import Generator

from common.core.data import SIGNED, indices
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require


def derive(rng: Generator, image: Array, corners: list[Shape], to: Shape, values: str) -> Arrays:
    require(all(image.shape[1:]) and (len(image) or not corners))
    boxes = np.array(corners, "float32").reshape(-1, 4) / 16
    # Where steps are inexact, rounding decides if a sample on the border counts as outside.
    exact = all(size in (1, 2, 3, 5, 9, 17) for size in to)
    require(exact or (np.all((boxes > 0) & (boxes < 1)) and values in ("ordinary", "ties")))
    if values == "extremes" and image.dtype.kind == "f":
        image = image / 2  # TensorFlow subtracts neighbours, which must not overflow
    return {
        "image": image,
        "boxes": boxes,
        "box_ind": indices(rng, len(image), (len(boxes),)),
        "crop_size": np.array(to, "int32"),
    }


OP = Op(
    image=Tensor(
        ("float32", "float16", "float64", *SIGNED, "uint8", "uint16"),
        shapes=[(3, 6, 8, 2), (1, 5, 4, 67), (1, 1, 1, 1), (0, 6, 8, 2)],
    ),
    corners=Choice(  # top, left, bottom and right, in sixteenths
        inside=[(1, 3, 14, 9), (5, 2, 7, 15), (6, 7, 13, 12)],
        borders=[(0, 0, 16, 16), (0, 5, 9, 16), (16, 16, 16, 16)],
        flipped=[(14, 3, 1, 9), (5, 15, 7, 2), (13, 12, 6, 7), (5, 5, 5, 5)],
        outside=[(-1, 3, 14, 17), (5, -8, 24, 15), (18, 18, 30, 30), (17, 12, -1, 2)],
    ),
    to=Choice((3, 5), (1, 1), (1, 9), (7, 7)),
    method=OneOf("bilinear", "nearest"),
    extrapolation_value=OneOf(0.0, -2.5),
    derive=derive,
    const=["crop_size"],
    rounds=True,
    picked=[
        dict(corners="borders"),
        dict(corners="flipped", to=(7, 7)),
        dict(corners="outside"),
        dict(corners="outside", extrapolation_value=-2.5),
        dict(to=(1, 1)),  # the centre of each box
        dict(shape=(1, 5, 4, 67), to=(1, 9)),
    ],
    nightly=[
        dict(corners=[]),
        dict(corners=[], shape=(0, 6, 8, 2)),
        dict(corners="outside", to=(1, 1)),
        dict(corners="outside", shape=(1, 1, 1, 1)),
        dict(corners="borders", to=(17, 2)),
    ],
    bench=[dict(shape=(1, 38, 50, 1024), to=(14, 14))],
)
