import numpy as np

from common.core.tensors import Array, Arrays


def predictions(x: Array, y: Array, op: str = "Mod", **_: object) -> dict[str, Arrays]:
    with np.errstate(all="ignore"):
        x, y = x.astype(np.float32), np.abs(y.astype(np.float32))
        if op == "Mod":
            return {"rounded-quotient": {"z": x - np.trunc(x / y) * y}}
        floored = x - np.floor(x / y) * y
        return {"rounded-quotient": {"z": np.where((x < 0) & (floored != 0), floored - y, floored)}}
