import numpy as np

from common.core.tensors import Array, Arrays


def predictions(
    indices: Array, entries: Array, sizes: Array, dense: Array, **_: object
) -> dict[str, Arrays]:
    sparse = np.zeros_like(dense)
    sparse[tuple(indices.T)] = entries
    return {"overwritten": {"total": dense + sparse}}
