import numpy as np

from common.core.tensors import Arrays


def promised(outputs: Arrays, sorted: bool = True, **_: object) -> Arrays:
    """Unsorted, the same elements may come in any order, as long as both outputs agree on it."""
    if sorted:
        return {}
    order = np.argsort(outputs["places" if "places" in outputs else "top"], kind="stable")
    return {name: np.take_along_axis(value, order, -1) for name, value in outputs.items()}
