import numpy as np

from common.core.tensors import Array, Arrays


def predictions(x: Array, **_: object) -> dict[str, Arrays]:
    if x.dtype != np.uint8:
        return {}
    square = x.astype(np.int32) ** 2
    y = np.where(square > 32767, 0, np.minimum(square, 255))
    return {"zero-or-saturated": {"y": y.astype(np.uint8)}}
