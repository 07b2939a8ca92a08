import numpy as np

from common.core.tensors import Array, Arrays


def predictions(x: Array, axes: Array, keep_dims: bool = False, **_: object) -> dict[str, Arrays]:
    if x.dtype not in (np.int8, np.uint8) or not x.size:
        return {}
    total = x.sum(tuple(axes.ravel()), np.int64, keepdims=keep_dims)
    held = np.clip(total, np.iinfo(x.dtype).min, np.iinfo(x.dtype).max)
    return {"sum-saturates": {"mean": np.asarray(held / (x.size / total.size)).astype(x.dtype)}}
