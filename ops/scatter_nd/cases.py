import numpy as np
from numpy.random import Generator

from common.core.data import EVERY_TYPE, INDEX_TYPES
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.places import leading, places


def derive(
    rng: Generator, updates: Array, batch: int | str, grid: Shape, repeats: bool, index: str,
    policy: str,
) -> Arrays:  # fmt: skip
    each = leading(updates.shape, batch)
    require(updates.size or 0 in each)
    rows = places(rng, grid, each, index, repeats, policy)
    # Updates of one place are made equal. If one overwrote another, which one would not matter.
    flat = rows.reshape(-1, len(grid))
    _, first, same = np.unique(flat, return_index=True, return_inverse=True, axis=0)
    slices = updates.reshape(len(flat), *updates.shape[len(each) :])
    return {
        "updates": slices[first[same]].reshape(updates.shape),
        "indices": rows,
        "sizes": np.array(grid + updates.shape[len(each) :], index),
    }


OP = Op(
    updates=Tensor(EVERY_TYPE, rank=(1, 5)),
    batch=Choice(1, 2, "all"),  # the axes of the updates that count them; the rest are a slice
    grid=Choice((4, 5), (13,), (5, 3, 7)),  # the sizes of the axes that an index fixes
    repeats=Choice(False, True),  # updates of the same place add up
    index=Choice(*INDEX_TYPES),
    policy=OneOf(""),
    derive=derive,
    const=["sizes"],
    rounds=True,
    picked=[dict(policy="IGNORE"), dict(shape=(67,), grid=(67,))],
    nightly=[
        dict(policy="ERROR"),
        dict(repeats=True, dtype="int32"),
        dict(repeats=True, const="all"),
        dict(dtype="complex64", index="int64"),
    ],
    bench=[dict(shape=(12000, 64), grid=(432, 496))],  # pillars onto a bird's-eye view
)
