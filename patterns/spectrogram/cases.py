"""OpenVINO's TFLite frontend takes RFFT2D and COMPLEX_ABS only together, as this converts."""

import numpy as np

from common.core.tensors import Array, Arrays
from common.core.tolerance import Rounding
from common.describe import Choice, Pattern, Tensor, require


def derive(frames: Array, length: int) -> Arrays:
    require(length <= frames.shape[-1])
    return {"length": np.array([length], np.int32)}


OP = Pattern(
    frames=Tensor(("float32",), shapes=[(3, 16), (2, 3, 67)]),
    length=Choice(16, 8),  # TFLite has only powers of two
    derive=derive,
    const=["length"],
    rounds=Rounding(staged=True),
    picked=[dict(shape=(2, 512), length=512)],
)
