import numpy as np

from common.core.tensors import Array, Arrays, is_float
from common.describe.binary import either_zero

promised = either_zero


def predictions(x: Array, low: Array, high: Array, **_: object) -> dict[str, Arrays]:
    return {"nan-dropped": {"y": np.fmax(np.minimum(x, high), low)}} if is_float(x) else {}
