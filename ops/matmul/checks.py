import numpy as np

from common.core.tensors import Array, Arrays, Shape
from common.core.tolerance import Sum


def sums(
    a: Array, b: Array, flip_a: bool = False, flip_b: bool = False, **_: object
) -> dict[str, Sum]:
    a, b = _flipped(a, flip_a), _flipped(b, flip_b)

    def size(left: Array, right: Array) -> Array:
        with np.errstate(invalid="ignore"):
            return np.asarray(np.abs(left.astype(np.float64)) @ np.abs(right.astype(np.float64)))

    inner = a.shape[-1]
    if a.dtype.kind != "c":
        return {"product": Sum(inner, size(a, b))}
    return {
        "product_real": Sum(2 * inner, size(a.real, b.real) + size(a.imag, b.imag)),
        "product_imag": Sum(2 * inner, size(a.real, b.imag) + size(a.imag, b.real)),
    }


def sources(
    output: str, index: Shape, a: Array, b: Array, flip_a: bool = False, flip_b: bool = False,
    **_: object,
) -> Arrays:  # fmt: skip
    rows, columns = _flipped(a, flip_a)[..., None, :], _flipped(b, not flip_b)[..., None, :, :]
    rows, columns = np.broadcast_arrays(rows, columns)
    return {"row": rows[index], "column": columns[index]}


def _flipped(matrix: Array, flip: bool) -> Array:
    return matrix.swapaxes(-1, -2) if flip else matrix
