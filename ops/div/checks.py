import numpy as np

from common.core.tensors import Array, Arrays


def predictions(x: Array, y: Array, **_: object) -> dict[str, Arrays]:
    if x.dtype.kind != "i":
        return {}
    x, y = x.astype(np.float32), y.astype(np.float32)  # as the CPU plugin holds them
    quotient = np.trunc(x / y)
    inexact = x != quotient * y
    return {"negative-quotient": {"z": quotient.astype(np.int64) + ((quotient < 0) & inexact)}}
