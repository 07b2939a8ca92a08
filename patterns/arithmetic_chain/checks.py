import numpy as np

from common.core.tensors import Array, Arrays


def predictions(
    x: Array, a: Array, b: Array, form: str = "add_add", **_: object
) -> dict[str, Arrays]:
    """Fused into a Clamp, the two limits turn a NaN into the lower one, in either order."""
    return {"nan-dropped": {"y": np.fmax(np.minimum(x, a), b)}} if form == "min_max" else {}
