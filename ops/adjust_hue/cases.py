import numpy as np

from common.core.tensors import Array, Arrays
from common.core.tolerance import Rounding
from common.describe import Choice, Op
from common.describe.colours import pixels, require_colours


def derive(images: Array, values: str, turn: float) -> Arrays:
    require_colours(values, images)
    return {"delta": np.array(turn, np.float32)}


OP = Op(
    images=pixels(["float32"], any_range=True),
    turn=Choice(0.1875, -0.40625, 0.5, 0.0, -1.0),
    derive=derive,
    const=["delta"],
    rounds=Rounding(floor=1e-6, reason="A dark channel keeps the rounding of the brightest one."),
    nightly=[
        *(dict(turn=turn, values="ties") for turn in (1 / 3, -1 / 3, 1 / 6, 1.0)),
        dict(turn=-1e-9, values="ties"),  # the hue of red rounds up to a whole turn
        dict(turn=2.25),
    ],
    bench=[dict(shape=(8, 224, 224, 3))],
)
