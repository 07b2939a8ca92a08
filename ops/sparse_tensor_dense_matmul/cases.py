import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from common.core.data import COMPLEX, FLOATS
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor
from common.describe.places import places


def derive(
    rng: Generator, draw: Callable[[Shape], Array], dense: Array, rows: int, share: float,
    repeats: bool, index: str, adjoint_a: bool, adjoint_b: bool,
) -> Arrays:  # fmt: skip
    inner = dense.shape[1 if adjoint_b else 0]
    grid = (inner, rows) if adjoint_a else (rows, inner)
    count = math.ceil(rows * inner * share)
    return {
        "entries": draw((count,)),
        "indices": places(rng, grid, (count,), index, repeats),  # they need no order
        "sizes": np.array(grid, "int64"),
    }


OP = Op(
    dense=Tensor(
        (*FLOATS, "int32", *COMPLEX), shapes=[(5, 4), (6, 6), (17, 67), (1, 1), (5, 0), (0, 4)]
    ),
    rows=Choice(6, 1),
    share=Choice(0.3, 1),  # of the places that have an entry
    repeats=Choice(False),  # entries of the same place add up
    index=Choice("int64", "int32"),
    adjoint_a=OneOf(False, True),
    adjoint_b=OneOf(False, True),
    derive=derive,
    const=["sizes"],
    rounds=True,
    picked=[
        dict(repeats=True),
        dict(shape=(6, 6), adjoint_a=True),
        dict(shape=(6, 6), adjoint_b=True),
    ],
    nightly=[dict(share=0), dict(dtype="complex64", adjoint_a=True, adjoint_b=True)],
    bench=[dict(shape=(2708, 16), rows=2708, share=0.002)],  # a layer of a graph network
)
