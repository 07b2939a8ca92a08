import numpy as np

from common.core.tensors import Array, Arrays

MOST_THREADS = 256


def predictions(tensor: Array, indices: Array, updates: Array, **_: object) -> dict[str, Arrays]:
    """Each thread takes a run of updates, so only the first few of many are sure to keep order."""
    rows = indices.reshape(-1, indices.shape[-1])
    slices = updates.reshape(len(rows), *tensor.shape[rows.shape[1] :])
    updated, safe = tensor.astype(np.result_type(tensor, updates)), len(rows) // MOST_THREADS
    for row in [*reversed(range(safe, len(rows))), *range(safe)]:
        updated[tuple(rows[row])] = slices[row]
    return {"earlier-update-wins": {"updated": updated}}
