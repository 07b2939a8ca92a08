import numpy as np

from common.core.tensors import Array, Arrays


def predictions(x: Array, y: Array, **_: object) -> dict[str, Arrays]:
    if x.dtype.kind == "c":
        return {}
    with np.errstate(all="ignore"):
        return {"one-added": {"z": np.where(x == 0, 0, x * np.log(1 + y.astype(np.float32)))}}
