import numpy as np

from common.core.tensors import Array, Arrays


def predictions(x: Array, y: Array, out_idx: str = "int32", **_: object) -> dict[str, Arrays]:
    """The values are compared as float32, but those that are kept stay whole."""
    if x.dtype.kind not in "iu":
        return {}
    places = np.flatnonzero(~np.isin(x.astype(np.float32), y.astype(np.float32)))
    return {"integers-as-float32": {"kept": x[places], "places": places.astype(out_idx)}}
