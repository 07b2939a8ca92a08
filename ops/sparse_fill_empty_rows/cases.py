from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from common.core.data import EVERY_TYPE
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor
from common.describe.places import in_order
from common.describe.segments import sorted_ids


def derive(
    rng: Generator, draw: Callable[[Shape], Array], entries: Array, used: Shape, spare: int,
    rank: int, order: str,
) -> Arrays:  # fmt: skip
    count = len(entries)
    others = [rng.permutation(count) for _ in range(rank - 1)]
    rows = in_order(np.stack([sorted_ids(rng, count, used, "int64"), *others], axis=1))
    return {
        "indices": rows if order == "sorted" else rows[::-1].copy(),
        "sizes": np.array([used[-1] + 1 + spare, *[max(count, 256)] * (rank - 1)], "int64"),
        "default": draw(()),
    }


OP = Op(
    entries=Tensor(EVERY_TYPE, shapes=[(9,), (1,), (67,), (0,)]),
    used=Choice(gaps=(1, 2, 5), full=(0, 1, 2, 3), even=range(0, 800, 2)),  # the rows with entries
    spare=Choice(2, 0),  # rows after the last of those
    rank=Choice(2),
    order=Choice("sorted"),  # within a row, the entries keep theirs
    with_map=OneOf(False),
    derive=derive,
    const=["sizes", "default"],
    outputs=["places", "filled", "was_empty"],
    picked=[dict(order="reversed"), dict(with_map=True), dict(used="full", spare=0)],
    nightly=[dict(rank=1), dict(rank=3), dict(order="reversed", used="full", spare=0)],
    bench=[dict(shape=(8192,), used="even", dtype="int64")],
)
