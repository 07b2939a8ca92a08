import numpy as np

from common.core.tensors import Array, Arrays, is_float


def predictions(x: Array, **_: object) -> dict[str, Arrays]:
    with np.errstate(invalid="ignore"):
        return {"times-zero": {"zeros": x * 0}} if is_float(x) else {}
