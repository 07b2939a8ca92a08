import numpy as np

from common.core.tensors import Array, Arrays, Shape


def sources(
    output: str, index: Shape, a: Array, b: Array, flip_a: bool = False, flip_b: bool = False,
    **_: object,
) -> Arrays:  # fmt: skip
    rows, columns = _flipped(a, flip_a)[..., None, :], _flipped(b, not flip_b)[..., None, :, :]
    rows, columns = np.broadcast_arrays(rows, columns)
    return {"row": rows[index], "column": columns[index]}


def _flipped(matrix: Array, flip: bool) -> Array:
    return matrix.swapaxes(-1, -2) if flip else matrix
