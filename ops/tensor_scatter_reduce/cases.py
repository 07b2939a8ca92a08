from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.random import Generator

from common.core.data import INDEX_TYPES, NUMBERS, distinct
from common.core.tensors import Array, Arrays, Shape
from common.core.tolerance import Rounding
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.places import leading, places

OPS = ("TensorScatterSub", "TensorScatterMin", "TensorScatterMax")


def derive(
    rng: Generator, draw: Callable[[Shape], Array], tensor: Array, values: str, op: str,
    depth: int | str, batch: Shape, index: str,
) -> Arrays:  # fmt: skip
    require(tensor.size or 0 in batch)
    require(op == OPS[0] or not np.iscomplexobj(tensor))  # complex numbers have no order
    grid = leading(tensor.shape, depth)
    shape = batch + tensor.shape[len(grid) :]
    is_odd = values in ("specials", "infinities")  # the updates then have such values too
    updates = np.resize(rng.permutation(tensor.ravel()), shape) if is_odd else draw(shape)
    return {"indices": places(rng, grid, batch, index), "updates": updates}


OP = Op(
    tensor=Tensor(NUMBERS, shapes=[(3, 4, 5), (5, 67), (1,), (0, 4)], values=distinct),
    op=OneOf(*OPS),
    depth=Choice(1, 2, "all"),  # the axes that an index fixes
    batch=Choice((6,), (2, 3), (67,)),  # the shape of the indices, but for their last axis
    index=Choice(*INDEX_TYPES),
    derive=derive,
    rounds=Rounding(outputs=("difference",)),
    nightly=[
        *(dict(op=op, values=kind) for op, kind in product(OPS, ["specials", "infinities"])),
        *(dict(op=op, dtype="int32", values="large") for op in OPS),
        dict(batch=(0,), shapes="dynamic"),
        dict(const=["tensor"], shapes="resized"),  # a run must not write into the constant
    ],
)
