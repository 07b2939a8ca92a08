import numpy as np

from common.core.tensors import Array, Arrays
from common.describe.binary import angle_by_quotient


def predictions(x: Array, **_: object) -> dict[str, Arrays]:
    angle = angle_by_quotient(x.imag, x.real)
    upright = np.where(np.isnan(x.imag) & (x.real == 0), np.pi / 2, angle)
    return {"by-quotient": {"y": angle}, "nan-is-positive": {"y": upright}}
