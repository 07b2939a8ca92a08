import numpy as np

from common.core.tensors import Array, Arrays


def predictions(x: Array, y: Array, **_: object) -> dict[str, Arrays]:
    with np.errstate(all="ignore"):
        x, y = x.astype(np.float32), y.astype(np.float32)
        return {"rounded-quotient": {"z": x - np.floor(x / y) * y}}
