import numpy as np

from common.core.prediction import Prediction, with_clamped
from common.core.tensors import Array


def predictions(x: Array, **_: object) -> dict[str, Prediction]:
    if x.dtype.kind != "c":
        return {}
    with np.errstate(all="ignore"):
        z = x.astype(np.complex64)
        larger = np.sqrt((np.sqrt(z.real**2 + z.imag**2) + np.abs(z.real)) / 2)
        smaller = np.abs(z.imag) / (2 * larger)
        real = np.where(z.real >= 0, larger, smaller)
        imag = np.copysign(np.where(z.real >= 0, smaller, larger), z.imag)
        squares = real**2 + imag**2
        form = {"y_real": real / squares, "y_imag": -imag / squares}
    return {"plain-squares": with_clamped([form], x)}
