import numpy as np

from common.core.tensors import Array, Arrays


def promised(outputs: Arrays, x: Array, **_: object) -> Arrays:
    """Between 0 and -0, either may win."""
    if len(set(np.signbit(x[x == 0].astype(float)))) < 2:
        return {}
    return {name: np.where(y == 0, np.zeros_like(y), y) for name, y in outputs.items()}
