import numpy as np

from common.core.tensors import Array, Arrays


def predictions(x: Array, **_: object) -> dict[str, Arrays]:
    if x.dtype.kind == "c":
        return {}
    with np.errstate(all="ignore"):
        return {"one-added": {"y": np.log(np.float32(1) + x.astype(np.float32))}}
