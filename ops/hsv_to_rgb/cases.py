import numpy as np

from common.core.case import Case
from common.core.data import FLOATS
from common.core.tolerance import Rounding
from common.describe import Op
from common.describe.colours import pixels, require_colours

# The edges and the middles of the six sectors. A hue of 1 is red again.
WHEEL = np.array([[step / 12, 0.75, 0.5] for step in range(13)], np.float32)

OP = Op(
    images=pixels(FLOATS),
    derive=require_colours,
    rounds=Rounding(floor=5e-7, reason="A dark channel keeps the rounding of the brightest one."),
    picked=[Case("wheel", {"images": WHEEL}), dict(shape=(3,))],
    nightly=[dict(shape=(7, 3))],
    bench=[dict(shape=(8, 224, 224, 3))],
)
