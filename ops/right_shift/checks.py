import numpy as np

from common.core.tensors import Array, Arrays


def predictions(x: Array, y: Array, **_: object) -> dict[str, Arrays]:
    shifted = x.astype(np.int32) >> (y % 32).astype(np.int32)
    return {"count-modulo-32": {"z": shifted.astype(x.dtype)}}
