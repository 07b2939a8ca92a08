import numpy as np

from common.core.tensors import Array, Arrays


def predictions(x: Array, **_: object) -> dict[str, Arrays]:
    if x.dtype.kind != "c":
        return {}
    with np.errstate(all="ignore"):
        squares = x.real**2 + x.imag**2
        return {"plain-squares": {"y_real": x.real / squares, "y_imag": -x.imag / squares}}
