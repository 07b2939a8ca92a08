from typing import Any

import numpy as np

from common.core.data import Fill, scattered
from common.core.tensors import Array, Arrays
from common.describe import Axes, OneOf, Op, Tensor


def true_but(count: int) -> Fill:
    """So few are false that each decides an answer of All. The last element is one of them."""
    return lambda rng, dtype, shape: scattered(
        rng, np.full(shape, True, dtype), np.full(count, False)
    )


def derive(x: Array, op: str) -> Arrays:
    return {"x": ~x if op == "Any" else x}


def for_both(*picks: dict[str, Any]) -> list[dict[str, Any]]:
    """Each op has a kernel of its own, and the sweep would try a choice with only one."""
    return [dict(pick, op=op) for pick in picks for op in ("All", "Any")]


X = Tensor(["bool"], values=true_but(3), families={"uniform": true_but(0), "last": true_but(1)})

OP = Op(
    x=X,
    axes=Axes(),
    keep_dims=OneOf(False, True),
    op=OneOf("All", "Any"),
    derive=derive,
    picked=for_both(
        *(dict(axes=axes) for axes in Axes.options),
        dict(shape=(3, 4, 67), axes=(-1,), axes_dtype="int64", keep_dims=True),
        dict(shape=(1, 3, 1, 4, 1), axes=(-1,)),
        dict(shape=(2, 1001), values="last"),
        dict(axes=(0, 1, 2), values="uniform"),
        dict(shape=(), axes=()),
        dict(shape=(3, 0, 5)),  # of nothing, All is true and Any is false
        dict(shape=(0, 4, 5)),
        dict(shapes="resized", stripped=True),
        dict(const="none"),
    ),
    nightly=for_both(
        *(dict(shape=shape, axes=0) for shape in X.all_shapes() if shape),
        *(dict(shape=shape, shapes="resized") for shape in X.empty_shapes()),
        *(dict(shapes=shapes) for shapes in ("dynamic", "unranked")),
        *(dict(const=const) for const in ("first", "all")),
        dict(const="none", shapes="resized"),
        dict(shape=(3, 4, 0)),
        dict(shape=(1001, 3), axes=0, values="last"),
        dict(shape=(2, 256), values="ties"),
        dict(shape=(2, 7, 7, 19), axes=(1, 2), keep_dims=True),
    ),
)
