from typing import Any

from common.core.data import EVERY_TYPE
from common.core.tensors import Array
from common.describe import Choice, OneOf, Op, Tensor


def derive(x: Array, stated: str) -> dict[str, Any]:
    ways = {
        "all_but_batch": [None, *x.shape[1:]][: x.ndim],
        "all": list(x.shape),
        "rank": [None] * x.ndim,
    }
    return {"sizes": ways[stated]}


OP = Op(
    x=Tensor(EVERY_TYPE),
    stated=Choice("all_but_batch", "all", "rank"),
    followed=OneOf(False, True),  # by another op, without which the model computes nothing
    derive=derive,
    nightly=[
        dict(followed=True, dtype="complex64"),
        dict(followed=True, const="all"),
        dict(followed=True, stated="all", shapes="unranked"),
    ],
)
