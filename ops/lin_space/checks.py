import numpy as np

from common.core.tensors import Array, Arrays


def predictions(start: Array, stop: Array, num: Array, **_: object) -> dict[str, Arrays]:
    first, last = start.astype(np.float32), stop.astype(np.float32)
    step = (last - first) / max(int(num) - 1, 1)
    sequence = first + np.arange(int(num), dtype=np.float32) * step
    return {"ends-computed": {"sequence": sequence.astype(start.dtype)}}
