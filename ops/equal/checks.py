import numpy as np

from common.core.tensors import Array, Arrays, Shape


def sources(output: str, index: Shape, x: Array, y: Array, **_: object) -> Arrays:
    if not index:
        return {"x": x, "y": y}
    left, right = np.broadcast_arrays(x, y)
    return {"x": left[index], "y": right[index]}
