import numpy as np

from common.core.tensors import Array, Arrays


def predictions(
    indices: Array, entries: Array, sizes: Array, dense: Array, adjoint_a: bool = False,
    adjoint_b: bool = False, **_: object,
) -> dict[str, Arrays]:  # fmt: skip
    sparse = np.zeros(sizes, dense.dtype)
    sparse[tuple(indices.T)] = entries
    with np.errstate(all="ignore"):
        product = (sparse.T if adjoint_a else sparse) @ (dense.T if adjoint_b else dense)
    return {"made-dense": {"product": product}}
