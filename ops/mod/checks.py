import numpy as np

from common.core.prediction import Prediction, clamped
from common.core.tensors import Array


def predictions(x: Array, y: Array, op: str = "Mod", **_: object) -> dict[str, Prediction]:
    pairs = [(x, y), (clamped(x), clamped(y))] if x.dtype == np.float64 else [(x, y)]
    return {"rounded-quotient": Prediction([{"z": _remainder(*pair, op)} for pair in pairs])}


def _remainder(x: Array, y: Array, op: str) -> Array:
    with np.errstate(all="ignore"):
        x, y = x.astype(np.float32), np.abs(y.astype(np.float32))
        if op == "Mod":
            return np.asarray(x - np.trunc(x / y) * y)
        floored = x - np.floor(x / y) * y
        return np.asarray(np.where((x < 0) & (floored != 0), floored - y, floored))
