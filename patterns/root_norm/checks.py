import numpy as np

from common.core.tensors import Array, Arrays


def predictions(
    x: Array, axis: Array, epsilon: Array, gamma: Array | None = None, **_: object
) -> dict[str, Arrays]:
    with np.errstate(all="ignore"):
        total = np.square(x, dtype=np.float64).sum(tuple(axis.flat), keepdims=True)
        y = x / np.sqrt(total + epsilon)
        return {
            "epsilon-added": {"y": y if gamma is None else y * gamma},
            "floor-on-squares": {"y": x / np.sqrt(np.maximum(total, 1e-6))},
        }
