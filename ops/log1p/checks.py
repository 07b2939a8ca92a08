import numpy as np

from common.core.prediction import Prediction
from common.core.tensors import Array


def predictions(x: Array, **_: object) -> dict[str, Prediction]:
    if x.dtype.kind == "c":
        return {}
    with np.errstate(all="ignore"):
        total = np.float32(1) + x.astype(np.float32)
        held = total.astype(x.dtype).astype(np.float32)  # a 16-bit sum may be rounded to its type
        logs = [np.log(total), np.log(held).astype(x.dtype)]
    return {"one-added": Prediction([{"y": y} for y in logs])}
