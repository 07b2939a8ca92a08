import numpy as np

from common.core.tensors import Array, Arrays


def predictions(
    entries: Array, indices: Array, sizes: Array, default: Array, **_: object
) -> dict[str, Arrays]:
    if entries.dtype.kind in "SO":
        return {}
    empty = np.setdiff1d(np.arange(sizes[0]), indices[:, 0])
    places = np.concatenate([indices, np.pad(empty[:, None], [(0, 0), (0, len(sizes) - 1)])])
    filled = np.concatenate([entries, np.repeat(default, len(empty))])
    order = np.lexsort(places.T[::-1])
    return {"sorted": {"places": places[order], "filled": filled[order]}}
