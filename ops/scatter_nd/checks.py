import numpy as np

from common.core.tensors import Array, Arrays


def predictions(updates: Array, indices: Array, sizes: Array, **_: object) -> dict[str, Arrays]:
    scattered = np.zeros(sizes, updates.dtype)
    scattered[tuple(np.moveaxis(indices, -1, 0))] = updates
    if updates.dtype.kind == "c":
        parts = {"scattered_real": scattered.real, "scattered_imag": scattered.imag}
        return {"overwritten": parts}
    return {"overwritten": {"scattered": scattered}}
