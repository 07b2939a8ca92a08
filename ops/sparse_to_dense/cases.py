from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from common.core.data import EVERY_TYPE
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.places import in_order, places


def derive(
    rng: Generator, draw: Callable[[Shape], Array], entries: Array, grid: Shape, index: str,
    validate_indices: bool, short: str,
) -> Arrays:  # fmt: skip
    rows = places(rng, grid, entries.shape, index, repeats=False)
    rows = in_order(rows) if validate_indices else rows
    require(short in ("no", "one_value") or len(grid) == 1)
    require(short != "scalar_index" or len(rows) == 1)
    shapes = {"vector_of_indices": rows.shape[:1], "scalar_index": ()}
    return {
        "entries": draw(()) if short == "one_value" else entries,
        "indices": rows.reshape(shapes.get(short, rows.shape)),
        "sizes": np.array(grid, index),
        "default": draw(()),
    }


OP = Op(
    entries=Tensor(EVERY_TYPE, shapes=[(9,), (1,), (67,), (0,)]),
    grid=Choice((9, 11), (67,), (3, 5, 7)),
    index=Choice("int64", "int32"),
    validate_indices=OneOf(True, False),  # without it, they need no order
    short=Choice("no"),  # the picks have the shorter ways to write the operands
    derive=derive,
    const=["sizes", "default"],
    picked=[dict(short="one_value"), dict(short="vector_of_indices", grid=(67,))],
    nightly=[dict(short="scalar_index", grid=(67,), shape=(1,))],
    bench=[dict(shape=(8192,), grid=(256, 1000))],
)
