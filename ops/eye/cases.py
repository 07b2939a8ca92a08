from itertools import product
from typing import Any

import numpy as np

from common.core.case import Case, words
from common.core.data import NUMBERS
from common.core.tensors import Array, Shape
from common.describe import Choice, Op, Tensor, require

DTYPES = (*NUMBERS, "bool")
ROWS, SIZES, BATCH = ("rows",), ("rows", "columns"), ("batch",)


def case(
    rows: int, columns: int | None = None, batch: Shape | None = None, dtype: str = "float32",
    fed: tuple[str, ...] = (), alone: bool = False, diag: bool = False, label: str = "",
    **options: Any,
) -> Case:  # fmt: skip
    """Unless `alone`, a fed 3 is added to the matrix: the legacy frontend needs a placeholder."""
    sizes = {"rows": rows, "columns": columns, "batch": batch}
    operands = {size: np.array(sizes.pop(size), np.int32) for size in fed}
    if not alone:
        operands["offset"] = np.array([3]).astype(dtype)
    form = "square" if columns in (None, rows) else "wide" if (columns or 0) > rows else "tall"
    shape = (*(batch or ()), rows, *(() if columns is None else (columns,)))
    name = words(
        "matrix_diag" if diag else "tf_eye", dtype, form, shape, bool(batch) and "batched",
        0 in shape and "empty", *(f"fed_{size}" for size in fed), alone and "alone", label,
    )  # fmt: skip
    return Case(name, operands, {**sizes, "dtype": dtype, "via_matrix_diag": diag}, **options)


def both(*sizes: Any, **options: Any) -> list[Case]:
    """As users meet it, and with the conversion extension."""
    return [case(*sizes, **options), case(*sizes, **options, extension=True)]


# The parameter sets of OpenVINO's test_tf_Eye.py.
UPSTREAM: list[tuple[Any, ...]] = [
    (5,), (8, 5), (5, 8), (2, 2), (6, 6, (2,)),
    *((5, 5, (2, 3), dtype) for dtype in ("float32", "float16", "int32", "int8")),
]  # fmt: skip
SHAPES: list[tuple[Any, ...]] = [
    (1,), (4,), (67,), (1, 5), (5, 1), (3, 70), (70, 3), (0,), (0, 3), (3, 0), (3, 3, ()),
    (3, None, (1,)), (3, 5, (2,)), (5, 3, (2, 1, 3)), (2, 2, (2, 1, 2, 2)), (3, 3, (0,)),
]  # fmt: skip


def derive(
    like: Array, dtype: str, values: str, fed: tuple[str, ...], square: bool
) -> dict[str, Any]:
    """Only the shape and the type of `like` count."""
    *batch, rows, columns = like.shape
    require(
        values == "ordinary" and (batch or "batch" not in fed) and not (square and fed == SIZES)
    )
    sizes = {"rows": rows, "columns": None if square else columns, "batch": batch or None}
    operands = {size: np.array(sizes[size], np.int32) for size in fed}
    return {
        "like": None,
        "dtype": dtype,
        **sizes,
        **operands,
        "offset": np.array([3]).astype(dtype),
    }


OP = Op(
    like=Tensor(DTYPES, rank=(2, 4)),
    fed=Choice(nothing=(), rows=ROWS, sizes=SIZES, batch=BATCH),
    square=Choice(False, True),
    derive=derive,
    extension=True,
    picked=[
        *both(4),
        *both(3, 5),
        *both(3, 5, fed=SIZES, alone=True),
        case(5, 3, (2, 3), extension=True),
        case(67, None, (2,), extension=True),
        case(3, 70, dtype="int32", extension=True),
        case(1, 5, dtype="float16", extension=True),
        case(3, dtype="bool", extension=True),
        case(3, 0, extension=True),
        case(4, alone=True, extension=True),
        *(case(rows, fed=ROWS, alone=True, extension=True) for rows in (5, 67)),
        case(70, 3, fed=SIZES, alone=True, extension=True),
        case(5, 3, (2, 3), fed=BATCH, alone=True, extension=True),
        case(4, diag=True),
        case(3, None, (2, 3), "int32", diag=True),
        case(5, fed=ROWS, alone=True, diag=True),
        *(case(3, dtype=t, fed=ROWS, alone=True, extension=True) for t in DTYPES),
    ],
    nightly=[
        *(c for sizes in UPSTREAM for c in both(*sizes, label="upstream")),
        *(c for sizes in SHAPES for c in both(*sizes)),
        *(c for t, n in product(DTYPES, (None, 5)) for c in both(3, n, dtype=t)),
        *(c for sizes in [(4,), (3, 5), (5, 3, (2,))] for c in both(*sizes, alone=True)),
        *(c for n in (0, 1, 67) for c in both(n, fed=ROWS, alone=True)),
        *(
            c
            for fed in [ROWS, ("columns",), SIZES, BATCH, SIZES + BATCH]
            for sizes in [(3, 5, (2,)), (5, 3, (2, 3)), (4, 4, (1,)), (0, 3, (2,))]
            for c in both(*sizes, fed=fed, alone=True)
        ),
        *(case(1, dtype=t, alone=True, extension=True) for t in ("float32", "float16", "int32")),
        case(0, 3, alone=True, extension=True),
        case(3, None, (0,), fed=ROWS, diag=True),
        *(c for fed in [ROWS, ("columns",)] for c in both(3, 5, fed=fed)),
        *(case(3, dtype=t, diag=True) for t in DTYPES),
        *(case(n, None, batch, diag=True) for n in (0, 1, 67) for batch in (None, (2, 1))),
    ],
)
