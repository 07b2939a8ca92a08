from itertools import permutations, product
from typing import Any

import numpy as np
from numpy.random import Generator

from common.core.case import Case
from common.core.data import EVERY_TYPE, FLOATS, INDEX_TYPES, REALS, fractions
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require

LENGTHS = ("mixed", "with_zero", "full", "ones", "zeros")


def derive(
    rng: Generator, data: Array, seq_dim: int, batch_dim: int, lengths: str, index: str
) -> Arrays:
    require(seq_dim != batch_dim and max(seq_dim, batch_dim) < data.ndim)
    if data.dtype == bool:  # random truth values may read the same in both directions
        places = np.indices(data.shape)
        data = places[seq_dim] % 3 == places[batch_dim] % 2
    size = data.shape[seq_dim]
    cycle = {
        "mixed": [size, *range(2, size), 1][: max(size, 1)],
        "with_zero": [size, 0, max(size - 1, 0), min(size, 1)],
        "full": [size],
        "ones": [1],
        "zeros": [0],
    }[lengths]
    each_row = np.resize(np.array(cycle, index), data.shape[batch_dim])
    return {"data": data, "lengths": rng.permutation(each_row)}


def along(shape: Shape, seq_dim: int = 1, batch_dim: int = 0, **choices: Any) -> dict[str, Any]:
    return dict(shape=shape, seq_dim=seq_dim, batch_dim=batch_dim, **choices)


# A pick cannot make such data a constant, since FP16 compression rounds it.
ROUNDED_CONSTANT = Case(
    "float32-4x5-fractions",
    lambda rng: {"data": fractions(rng, "float32", (4, 5)), "lengths": np.array([5, 2, 3, 4], "i")},
    dict(seq_dim=1, batch_dim=0),
    const=("data",),
)
MATRIX = (4, 5)
ODD_SHAPES = [(1, 5), (4, 1), (1, 1), (0, 5), (4, 0), (4, 5, 0), (67, 3), (3, 67), (3, 5, 67)]

OP = Op(
    data=Tensor(EVERY_TYPE, rank=(2, 5)),
    seq_dim=OneOf(1, 0, 2),
    batch_dim=OneOf(0, 1, 2),
    lengths=Choice("mixed", "with_zero"),  # the others leave little to get wrong, so they are picks
    index=Choice(*INDEX_TYPES),
    derive=derive,
    picked=[
        *(along(MATRIX, lengths=lengths) for lengths in LENGTHS),
        along(MATRIX, 0, 1, index="int64"),
        along((3, 4, 5), 2, 1),
        along((3, 4, 5), 2, 0, shapes="dynamic"),
        along((4, 4, 4), 0, 2, lengths="with_zero"),
        along((3, 4, 2, 5), 1, 3, values="fractions"),
        along((3, 5, 67)),
        along((0, 5)),
        *(along(MATRIX, dtype=dtype) for dtype in ("int32", "float16", "uint8", "bool", "string")),
        along((3, 4, 5), 2, 0, dtype="complex64"),
        along(MATRIX, values="specials"),
        *(along(MATRIX, dtype=dtype, values="extremes") for dtype in ("int32", "int64")),
        along(MATRIX, const=["lengths"]),
        ROUNDED_CONSTANT,
    ],
    nightly=[
        # The parameter sets of both classes in OpenVINO's test_tf_ReverseSequence.py.
        *(
            along(shape, *axes, dtype=dtype, lengths="with_zero", index=index)
            for real, shape, axes, index in [
                ("int32", (2, 3), (1, 0), "int64"),
                ("float32", (3, 6, 4), (2, 0), "int32"),
                ("float32", (6, 3, 4, 2), (0, 3), "int32"),
            ]
            for dtype in (real, "complex64")
        ),
        # Axes and shapes. A complex tensor has one more axis inside OpenVINO.
        *(
            along(shape, *axes, dtype=dtype, index=index)
            for shape in [MATRIX, (3, 4, 5), (3, 4, 2, 5)]
            for axes in permutations(range(len(shape)), 2)
            for dtype, index in [*product(["float32"], INDEX_TYPES), ("complex64", "int32")]
        ),
        *(along((2, 3, 2, 4, 2), *axes) for axes in [(3, 1), (1, 4)]),
        *(along(shape, *axes) for shape in ODD_SHAPES for axes in [(1, 0), (0, 1)]),
        *(
            along(MATRIX, dtype=dtype, shapes=shapes)
            for dtype, shapes in product(("float32", "int32", "complex64"), ("dynamic", "unranked"))
        ),
        along((0, 5), dtype="complex64"),
        # Types and data.
        *(along(MATRIX, dtype=dtype, lengths=n) for dtype in EVERY_TYPE for n in LENGTHS[:2]),
        *(along(MATRIX, dtype=dtype, values="extremes") for dtype in REALS),
        *(along(MATRIX, dtype=t, values=v) for t in FLOATS for v in ("specials", "fractions")),
        # Constants.
        *(along(MATRIX, dtype=t, const=[c]) for t in EVERY_TYPE for c in ("data", "lengths")),
        *(
            along(MATRIX, lengths=lengths, index="int64", const=const)
            for lengths, const in product(LENGTHS, ("none", "rest"))
        ),
        along(MATRIX, const="all"),
        along((0, 5), dtype="complex64", const=["data"], shapes="dynamic"),
        along((1, 1), dtype="bfloat16", const=["data"]),
    ],
)
