import numpy as np

from common.core.facts import Facts
from common.core.tensors import Array, Arrays
from common.describe.chance import fairness, spread


def promised(outputs: Arrays, logits: Array, seed: int = 0, seed2: int = 0, **_: object) -> Arrays:
    """Each row follows the softmax of its logits, and a class with no chance never comes up."""
    if seed or seed2:
        return {}
    wide, classes = logits.astype(np.float64), outputs["classes"]
    weights = np.exp(wide - wide.max(1, keepdims=True))
    chances = weights / weights.sum(1, keepdims=True)
    inside = classes.clip(0, logits.shape[1] - 1)
    width, end = (np.take_along_axis(x, inside, 1) for x in (chances, chances.cumsum(1)))
    possible = (classes == inside) & (width > 1e-15)
    return {
        "classes": fairness(np.where(possible, spread(end - width, width).clip(0, 1 - 1e-9), -1))
    }


def has_more_draws_than_classes(node: Facts) -> bool:
    draws, logits = (map(int, node.trait(tensor, "size")) for tensor in ("output", "logits"))
    return max(draws, default=0) > max(logits, default=0)
