import numpy as np

from common.core.tensors import Array, Arrays
from common.describe.binary import either_zero

promised = either_zero


def predictions(x: Array, y: Array, **_: object) -> dict[str, Arrays]:
    return {"nan-dropped": {"z": np.where(np.isnan(x), y, np.maximum(x, y))}}
