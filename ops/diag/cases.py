from collections.abc import Callable

import numpy as np

from common.core.data import COMPLEX, INDEX_TYPES
from common.core.tensors import Array, Arrays, Shape
from common.describe import OneOf, Op, Tensor, require


def derive(draw: Callable[[Shape], Array], x: Array, op: str) -> Arrays:
    """DiagPart gets a tensor of twice the rank, with `x` on its diagonal."""
    require(x.size <= 256)
    if op == "Diag":
        return {}
    square = draw((x.size, x.size))
    np.fill_diagonal(square, x.reshape(-1))
    return {"x": square.reshape(x.shape * 2)}


OP = Op(
    x=Tensor(
        ("float32", "float64", "float16", *INDEX_TYPES, *COMPLEX), shapes=[(2, 3), (67,), (2, 1, 3)]
    ),
    op=OneOf("Diag", "DiagPart"),
    derive=derive,
    nightly=[dict(op="DiagPart", shapes="dynamic"), dict(op="DiagPart", values="specials")],
)
