import numpy as np

from common.core.tensors import Array, Arrays, Shape
from common.core.tolerance import Sum


def sums(logits: Array, lengths: Array, **_: object) -> dict[str, Sum]:
    """The log probability adds up each step's best score."""
    best = np.abs(logits.astype(np.float64).max(axis=2))
    counted = np.arange(len(logits))[:, None] < lengths
    return {"log_probability": Sum(len(logits), np.where(counted, best, 0).sum(axis=0))}


def sources(output: str, index: Shape, logits: Array, lengths: Array, **_: object) -> Arrays:
    if output == "log_probability":
        return {"best scores": logits[:, index[0]].max(axis=1), "length": lengths[index[0]]}
    rows = index[0] if output in ("labels", "every_step") else slice(None)
    return {"best classes": logits.argmax(axis=2).T[rows], "lengths": lengths[rows]}
