import numpy as np

from common.core.tensors import Array, Arrays, is_float


def predictions(x: Array, y: Array, **_: object) -> dict[str, Arrays]:
    if not is_float(x):
        return {}
    limit = np.finfo(np.float32).max if x.dtype == np.float64 else np.inf  # float64 is clamped
    with np.errstate(all="ignore"):
        x, y = (np.clip(operand, -limit, limit).astype(np.float32) for operand in (x, y))
        inverses: Arrays = {"reciprocal": 1 / y, "reciprocal-in-f16": (1 / y).astype(np.float16)}
        return {
            name: {"z": np.clip(np.floor(x * inverse), -limit, limit)}
            for name, inverse in inverses.items()
        }
