import numpy as np

from common.core.tensors import Array, Arrays
from common.describe.binary import angle_by_quotient


def predictions(y: Array, x: Array, **_: object) -> dict[str, Arrays]:
    angle = angle_by_quotient(y, x)
    upright = np.where(np.isnan(y) & (x == 0), np.pi / 2, angle)
    return {
        "by-quotient": {"z": angle.astype(x.dtype)},
        "nan-is-positive": {"z": upright.astype(x.dtype)},
    }
