import numpy as np

from common.core.prediction import Prediction
from common.core.tensors import Array
from common.describe.colours import grey

STEP = {"float16": 2.0**-10, "bfloat16": 2.0**-7}  # of the value, to which 16 bits round each term


def predictions(images: Array, **_: object) -> dict[str, Prediction]:
    saturation, value = (images[..., channel].astype(np.float64) for channel in (1, 2))
    darkest = grey(value * (1 - saturation)).astype(images.dtype)
    slack = grey(np.abs(value) * STEP.get(images.dtype.name, 0))
    return {"darkest": Prediction([{"rgb": darkest}], {"rgb": slack})}
