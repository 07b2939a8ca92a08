import numpy as np

from common.core.prediction import Prediction, with_clamped
from common.core.tensors import Array


def predictions(x: Array, **_: object) -> dict[str, Prediction]:
    """Some kernels flush squares that are denormal."""
    if x.dtype.kind != "c":
        return {}
    with np.errstate(all="ignore"):
        z = x.astype(np.complex64)
        squares = z.real**2 + z.imag**2
        flushed = np.where(squares < 2.0**-126, 0, squares)
        forms = [{"y_real": z.real / s, "y_imag": -z.imag / s} for s in (squares, flushed)]
    return {"plain-squares": with_clamped(forms, x)}
