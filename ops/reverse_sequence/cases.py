from collections.abc import Callable
from itertools import permutations, product
from typing import Any

import numpy as np
from numpy.random import Generator

from common.core.case import Case, words
from common.core.data import (
    FLOATS,
    INTEGERS,
    NUMBERS,
    Fill,
    distinct,
    extremes,
    fractions,
    indices,
    specials,
)
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require

DTYPES = (*NUMBERS, "bool", "string")
LENGTH_DTYPES = ("int32", "int64")

# From the size of the sequence axis to the lengths that the batch cycles through.
LENGTHS: dict[str, Callable[[int], list[int]]] = {
    "mixed": lambda size: [size, *range(2, size), 1][: max(size, 1)],
    "with_zero": lambda size: [size, 0, max(size - 1, 0), min(size, 1)],
    "full": lambda size: [size],
    "ones": lambda _: [1],
    "zeros": lambda _: [0],
}
FILLS: dict[str, Fill] = {
    "": distinct,
    "fractions": fractions,
    "extremes": lambda _, dtype, shape: np.resize(extremes(dtype), shape),
    "specials": lambda _, dtype, shape: np.resize(specials(dtype), shape),
}


def name(dtype: str, shape: Shape, seq: int, batch: int, index: str, *more: str | bool) -> str:
    return words(
        dtype, shape, f"seq{seq}", f"batch{batch}", f"len_{index}", *more, 0 in shape and "empty"
    )


def case(
    dtype: str, shape: Shape = (4, 5), seq: int = 1, batch: int = 0, lengths: str = "mixed",
    index: str = "int32", fill: str = "", label: str = "", **options: Any,
) -> Case:  # fmt: skip
    def draw(rng: Generator) -> Arrays:
        data = FILLS[fill](rng, dtype, shape)
        if dtype == "bool":  # random truth values may read the same in both directions
            data = np.indices(shape)[seq] % 3 == np.indices(shape)[batch] % 2
        cycle = np.array(LENGTHS[lengths](shape[seq]), index)
        return {"data": data, "lengths": rng.permutation(np.resize(cycle, shape[batch]))}

    title = name(dtype, shape, seq, batch, index, lengths, fill, label)
    return Case(title, draw, {"seq_dim": seq, "batch_dim": batch}, **options)


def upstream() -> list[Case]:
    """The parameter sets of both classes in OpenVINO's test_tf_ReverseSequence.py."""
    sets = [
        ("int32", (2, 3), 1, 0, "int64"),
        ("float32", (3, 6, 4), 2, 0, "int32"),
        ("float32", (6, 3, 4, 2), 0, 3, "int32"),
    ]
    return [
        case(dtype, shape, seq, batch, "with_zero", index, label="upstream")
        for real, shape, seq, batch, index in sets
        for dtype in (real, "complex64")
    ]


SHAPES: list[Shape] = [(4, 5), (3, 4, 5), (3, 4, 2, 5)]
ODD_SHAPES: list[Shape] = [
    (1, 5),
    (4, 1),
    (1, 1),
    (0, 5),
    (4, 0),
    (4, 5, 0),
    (67, 3),
    (3, 67),
    (3, 5, 67),
]


def derive(rng: Generator, data: Array, seq_dim: int, batch_dim: int, index: str) -> Arrays:
    require(seq_dim != batch_dim and max(seq_dim, batch_dim) < data.ndim)
    return {"lengths": indices(rng, data.shape[seq_dim] + 1, (data.shape[batch_dim],), index)}


OP = Op(
    data=Tensor(DTYPES, rank=(2, 5)),
    seq_dim=OneOf(1, 0, 2),
    batch_dim=OneOf(0, 1, 2),
    index=Choice(*LENGTH_DTYPES),
    derive=derive,
    picked=[
        *(case("float32", lengths=lengths) for lengths in LENGTHS),
        case("float32", (4, 5), 0, 1, index="int64"),
        case("float32", (3, 4, 5), 2, 1),
        case("float32", (4, 4, 4), 0, 2, "with_zero"),
        case("float32", (3, 4, 2, 5), 1, 3, fill="fractions"),
        case("float32", (3, 5, 67)),
        case("float32", (0, 5)),
        *(case(dtype) for dtype in ("int32", "float16", "uint8", "bool", "string")),
        case("complex64", (3, 4, 5), 2, 0),
        case("float32", fill="specials"),
        *(case(dtype, fill="extremes") for dtype in ("int32", "int64")),
        case("float32", fill="fractions", const=("data",)),
        case("float32", const=("lengths",)),
        case("float32", (3, 4, 5), 2, 0, shapes="dynamic"),
    ],
    nightly=[
        *upstream(),
        *(
            case(dtype, shape, seq, batch, index=index)
            for shape in SHAPES
            for seq, batch in permutations(range(len(shape)), 2)
            for dtype, index in [*product(["float32"], LENGTH_DTYPES), ("complex64", "int32")]
        ),
        *(case(t, lengths=lengths) for t in DTYPES for lengths in ("mixed", "with_zero")),
        *(case(t, const=(c,)) for t in DTYPES for c in ("data", "lengths")),
        *(
            case("float32", lengths=n, index="int64", const=c)
            for n in LENGTHS
            for c in [(), ("lengths",)]
        ),
        case("float32", const=("data", "lengths")),
        *(case("float32", shape, seq, 1 - seq) for shape in ODD_SHAPES for seq in (0, 1)),
        case("complex64", (0, 5)),
        case("complex64", (0, 5), const=("data",), shapes="dynamic"),
        case("bfloat16", (1, 1), const=("data",)),
        *(case("float32", (2, 3, 2, 4, 2), *axes) for axes in [(3, 1), (1, 4)]),
        *(case(t, fill="extremes") for t in FLOATS + INTEGERS),
        *(case(t, fill=fill) for t in FLOATS for fill in ("specials", "fractions")),
        *(
            case(t, shapes=s)
            for t in ("float32", "int32", "complex64")
            for s in ("dynamic", "unranked")
        ),
    ],
)
