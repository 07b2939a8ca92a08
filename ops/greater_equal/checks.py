import numpy as np

from common.core.tensors import Array, Arrays


def predictions(x: Array, y: Array, **_: object) -> dict[str, Arrays]:
    return {"true-for-nan": {"z": (x >= y) | np.isnan(x) | np.isnan(y)}}
