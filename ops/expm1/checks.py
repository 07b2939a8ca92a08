import numpy as np

from common.core.tensors import Array, Arrays


def predictions(x: Array, **_: object) -> dict[str, Arrays]:
    if x.dtype.kind == "c":
        return {}
    with np.errstate(all="ignore"):
        wide = x.astype(np.float64)
        return {"infinite": {"y": np.where(wide < 127.5 * np.log(2), np.expm1(wide), np.inf)}}
