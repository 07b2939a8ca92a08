import numpy as np

from common.core.data import INDEX_TYPES, between
from common.core.tensors import Array, Arrays
from common.describe import Choice, Op, Tensor, require


def derive(first: Array, more_axes: int | str, values: str, with_zero: bool) -> Arrays:
    """From the last axis on, the first shape has a 1, then the second, then neither."""
    require(values in ("ordinary", "large"))
    rank = 0 if more_axes == "scalar" else len(first) + int(more_axes)
    require(rank >= 0)
    sizes = np.concatenate([np.abs(first), np.arange(2, 2 + rank)]).astype(first.dtype)
    if with_zero:
        sizes[:3] = 0
    ours, theirs = sizes[: len(first)].copy(), sizes[:rank].copy()
    ours[::3], theirs[1::3] = 1, 1
    return {"first": ours[::-1].copy(), "second": theirs[::-1].copy()}


OP = Op(
    first=Tensor(INDEX_TYPES, shapes=[(4,), (1,), (7,), (0,)], values=between(2, 999)),
    more_axes=Choice(0, 2, -1, "scalar"),  # in the second shape
    with_zero=Choice(False),
    derive=derive,
    picked=[dict(with_zero=True), dict(with_zero=True, more_axes="scalar")],
    nightly=[dict(shape=(0,), more_axes=2)],
    bench=[dict(shape=(6,))],
)
