import numpy as np

from common.core.case import Case
from common.core.tensors import Array, Arrays
from common.core.tolerance import Rounding
from common.describe import Choice, Op
from common.describe.colours import pixels, require_colours

# Hues on either side of red's, where a whole turn begins and ends.
ALMOST_RED = np.array([[[1, 1e-8, 0], [1, 0, 0], [1, 0, 1e-8], [1, 0, 1e-3]]], np.float32)


def derive(images: Array, values: str, factor: float) -> Arrays:
    require_colours(values, images)
    return {"scale": np.array(factor, np.float32)}


OP = Op(
    images=pixels(["float32"], any_range=True),
    factor=Choice(1.375, 0.5, 0.0, 1.0, -1.0),  # the saturation is then clipped to [0, 1]
    derive=derive,
    const=["scale"],
    rounds=Rounding(floor=1e-6, reason="A dark channel keeps the rounding of the brightest one."),
    picked=[Case("almost_red", {"images": ALMOST_RED, "scale": np.array(1, np.float32)})],
    nightly=[dict(factor=100.0)],
    bench=[dict(shape=(8, 224, 224, 3))],
)
