import numpy as np

from common.core.data import FLOATS, INTEGERS
from common.core.tensors import Array, Arrays


def predictions(x: Array, to: str, **_: object) -> dict[str, Arrays]:
    if x.dtype.kind == "c":
        return {}
    with np.errstate(all="ignore"):
        if to == "bool":
            return {"size-above-zero": {"y": np.abs(x) > 0}}  # the lowest integer is its own size
        if to == "bfloat16" and x.dtype.kind in "iu":
            upper_half = x.astype(np.float32).view(np.uint32) & np.uint32(0xFFFF0000)
            return {"truncated": {"y": upper_half.view(np.float32).astype(to)}}
        if to in INTEGERS and x.dtype.kind in "iu":
            limits = np.iinfo(to)
            return {"saturated": {"y": np.clip(x.astype(float), limits.min, limits.max).astype(to)}}
        return {"rounded": {"y": x.astype(to)}} if to in FLOATS else {}
