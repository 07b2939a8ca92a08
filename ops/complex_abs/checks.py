import numpy as np

from common.core.tensors import Array, Arrays


def predictions(x: Array, **_: object) -> dict[str, Arrays]:
    with np.errstate(all="ignore"):
        return {"plain-squares": {"y": np.sqrt(x.real**2 + x.imag**2)}}
