import numpy as np

from common.core.tensors import Array, Arrays


def predictions(x: Array, form: str = "keras", **_: object) -> dict[str, Arrays]:
    return {"infinity-kept": {"y": np.where(x == np.inf, x, np.nan)}} if form == "abs" else {}
