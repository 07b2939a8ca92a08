import numpy as np

from common.core.tensors import Array, Arrays, is_float
from common.describe.binary import times_reciprocal


def predictions(x: Array, y: Array, **_: object) -> dict[str, Arrays]:
    with np.errstate(all="ignore"):
        if not is_float(x):
            return {"floored": {"z": x // y}}
        return {name: {"z": z} for name, z in times_reciprocal(x, y, np.trunc).items()}
