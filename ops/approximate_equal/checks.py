import numpy as np

from common.core.tensors import Array, Arrays


def predictions(x: Array, y: Array, tolerance: float = 1e-5, **_: object) -> dict[str, Arrays]:
    with np.errstate(all="ignore"):
        return {"strict": {"z": np.abs(x - y) < tolerance}}
