import numpy as np

from common.core.prediction import Prediction
from common.core.tensors import Array, is_float


def predictions(start: Array, limit: Array, delta: Array, **_: object) -> dict[str, Prediction]:
    """Each thread starts afresh, and so lacks the error that one thread would have by then."""
    if not is_float(start):
        return {}
    first, end, step = (x.astype(np.float32) for x in (start, limit, delta))
    steps = np.full(int(np.ceil(abs(end - first) / abs(step))), step)
    steps[:1] = first
    added = np.add.accumulate(steps)
    error = np.abs(added - (float(first) + np.arange(len(steps)) * float(step)))
    slack = np.maximum.accumulate(error)
    return {"added-step-by-step": Prediction([{"sequence": added}], {"sequence": slack})}
