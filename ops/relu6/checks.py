import numpy as np

from common.core.tensors import Array, Arrays


def promised(outputs: Arrays, features: Array, **_: object) -> Arrays:
    """Either zero is the larger of -0 and 0, and TensorFlow's own kernels differ on which."""
    return {name: np.where(features == 0, np.abs(y), y) for name, y in outputs.items()}


def predictions(features: Array, **_: object) -> dict[str, Arrays]:
    return {"nan-becomes-zero": {"activations": np.fmin(np.fmax(features, 0), 6)}}
