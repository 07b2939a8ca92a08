import numpy as np

from common.core.tensors import Array, Arrays, Shape


def sources(
    output: str, index: Shape, a: Array, b: Array, flip_a: bool = False, flip_b: bool = False,
    **_: object,
) -> Arrays:  # fmt: skip
    rows, columns = _flipped(a, flip_a)[..., None, :], _flipped(b, not flip_b)[..., None, :, :]
    rows, columns = np.broadcast_arrays(rows, columns)
    return {"row": rows[index], "column": columns[index]}


def predictions(
    a: Array, b: Array, flip_a: bool = False, flip_b: bool = False, **_: object
) -> dict[str, Arrays]:
    """Clamped infinities overflow again in a product, but not in one that is fused with its sum."""
    if a.dtype != np.float64 or not (np.isinf(a).any() or np.isinf(b).any()):
        return {}
    largest = np.finfo(np.float32).max
    a, b = _flipped(a, flip_a).clip(-largest, largest), _flipped(b, flip_b).clip(-largest, largest)
    total = np.zeros((), np.float32)
    with np.errstate(all="ignore"):
        for k in range(a.shape[-1]):
            total = (total + a[..., :, k, None] * b[..., None, k, :]).astype(np.float32)
    return {"float64-as-float32": {"product": total.clip(-largest, largest)}}


def _flipped(matrix: Array, flip: bool) -> Array:
    return matrix.swapaxes(-1, -2) if flip else matrix
