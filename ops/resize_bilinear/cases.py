import numpy as np

from common.core.data import FLOATS, SIGNED
from common.core.tensors import Array, Arrays, Shape
from common.core.tolerance import Rounding
from common.describe import Choice, OneOf, Op, Tensor, require


def smooth(rng: np.random.Generator, dtype: str, shape: Shape) -> Array:
    """Like a photograph."""
    phase = sum(rng.uniform(0.01, 0.05) * along for along in np.indices(shape, sparse=True))
    return np.asarray(np.sin(phase), dtype)


def derive(
    images: Array, to: Shape, align_corners: bool, half_pixel_centers: bool, values: str
) -> Arrays:
    require(all(images.shape[1:]) and not (align_corners and half_pixel_centers))
    if values in ("extremes", "large"):
        # Beside a huge pixel, the rounding of an inexact position would decide the answer.
        require(to == (2 * images.shape[1], 2 * images.shape[2]) and not align_corners)
        images = np.where(images > 0, images, np.ones_like(images))  # or they overflow, or cancel
    return {"images": images, "size": np.array(to, "int32")}


PHOTOGRAPH = dict(shape=(1, 480, 640, 3), to=(224, 224), half_pixel_centers=True, values="smooth")

OP = Op(
    images=Tensor(
        (*FLOATS, *SIGNED, "uint8", "uint16"),
        shapes=[(2, 4, 6, 3), (1, 5, 3, 67), (1, 1, 1, 1), (0, 4, 6, 3)],
        families={"smooth": smooth},
    ),
    to=Choice((8, 12), (2, 3), (7, 11), (3, 17), (1, 1), (4, 6)),
    align_corners=OneOf(False, True),
    half_pixel_centers=OneOf(False, True),
    derive=derive,
    const=["size"],
    rounds=Rounding(terms=4),
    picked=[
        dict(to=(3, 17)),
        dict(to=(3, 17), align_corners=True),
        dict(to=(3, 17), half_pixel_centers=True),
        dict(to=(1, 1), half_pixel_centers=True),  # the centre, and not the corner
        dict(to=(1, 5), align_corners=True),
        dict(shape=(1, 13, 16, 2), to=(3, 3), half_pixel_centers=True),  # with no antialiasing
    ],
    nightly=[PHOTOGRAPH, dict(shape=(1, 480, 640, 3), to=(7, 11), half_pixel_centers=True)],
    bench=[
        PHOTOGRAPH,
        dict(shape=(1, 65, 65, 21), to=(513, 513), align_corners=True),
    ],
)
