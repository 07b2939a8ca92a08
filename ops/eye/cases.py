from itertools import product
from typing import Any

import numpy as np

from common.core.data import NUMBERS
from common.core.tensors import Array, Shape
from common.describe import Choice, OneOf, Op, Tensor, require

DTYPES = (*NUMBERS, "bool")


def derive(
    like: Array, dtype: str, values: str, fed: tuple[str, ...], square: bool, alone: bool,
    via_matrix_diag: bool,
) -> dict[str, Any]:  # fmt: skip
    """Only the shape and the type of `like` count. A size that is not fed is an attribute."""
    *batch, rows, columns = like.shape
    require(values == "ordinary")
    require(not via_matrix_diag or (square and "batch" not in fed))
    sizes = {"rows": rows, "columns": None if square else columns, "batch": batch or None}
    require(all(sizes[name] is not None for name in fed))
    return {
        "like": None,
        "dtype": dtype,
        **sizes,
        **{name: np.array(sizes[name], np.int32) for name in fed},
        "offset": None if alone else np.array([3]).astype(dtype),
    }


def square(size: int, batch: Shape = (), **choices: Any) -> dict[str, Any]:
    return dict(shape=(*batch, size, size), square=True, **choices)


def diagonal(size: int, batch: Shape = (), **choices: Any) -> dict[str, Any]:
    """From MatrixDiag, which needs no extension."""
    return square(size, batch, via_matrix_diag=True, extension=False, **choices)


def both_ways(*picks: dict[str, Any]) -> list[dict[str, Any]]:
    """As users meet it, and with the conversion extension."""
    return [dict(pick, extension=extension) for pick in picks for extension in (False, True)]


SHAPES = [
    (1, 5), (5, 1), (3, 70), (70, 3), (0, 3), (3, 0), (3, 3), (2, 3, 5), (2, 1, 3, 5, 3),
    (2, 1, 2, 2, 2, 2), (0, 3, 3),
]  # fmt: skip

OP = Op(
    like=Tensor(DTYPES, rank=(2, 4)),
    fed=Choice(
        nothing=(),
        rows=("rows",),
        columns=("columns",),
        sizes=("rows", "columns"),
        batch=("batch",),
        everything=("rows", "columns", "batch"),
    ),
    square=Choice(False, True),  # leaves `columns` out
    alone=Choice(False, True),  # else a fed 3 is added: the legacy frontend needs a placeholder
    via_matrix_diag=OneOf(False, True),
    derive=derive,
    extension=True,
    picked=[
        *both_ways(square(4), dict(shape=(3, 5)), dict(shape=(3, 5), fed="sizes", alone=True)),
        dict(shape=(2, 3, 5, 3)),
        square(67, (2,)),
        dict(shape=(3, 70), dtype="int32"),
        dict(shape=(1, 5), dtype="float16"),
        square(3, dtype="bool"),
        dict(shape=(3, 0)),
        square(4, alone=True),
        # The converter folds a matrix of constant sizes, so only these reach the plugin's Eye.
        *(square(size, fed="rows", alone=True) for size in (5, 67)),
        *(square(3, dtype=dtype, fed="rows", alone=True) for dtype in DTYPES),
        dict(shape=(70, 3), fed="sizes", alone=True),
        dict(shape=(2, 3, 5, 3), fed="batch", alone=True),
        diagonal(4),
        diagonal(3, (2, 3), dtype="int32"),
        diagonal(5, fed="rows", alone=True),
    ],
    nightly=[
        *both_ways(
            # The parameter sets of OpenVINO's test_tf_Eye.py.
            square(5),
            *(dict(shape=shape) for shape in [(8, 5), (5, 8), (2, 2), (2, 6, 6)]),
            *(dict(shape=(2, 3, 5, 5), dtype=t) for t in ("float32", "float16", "int32", "int8")),
            # Shapes and types.
            *map(square, (0, 1, 67)),
            square(3, (1,)),
            *(dict(shape=shape) for shape in SHAPES),
            *(square(3, dtype=dtype) for dtype in DTYPES),
            *(dict(shape=(3, 5), dtype=dtype) for dtype in DTYPES),
            # With nothing fed.
            square(4, alone=True),
            *(dict(shape=shape, alone=True) for shape in [(3, 5), (2, 5, 3)]),
            # With fed sizes.
            *(square(size, fed="rows", alone=True) for size in (0, 1, 67)),
            *(dict(shape=(3, 5), fed=fed) for fed in ("rows", "columns")),
            *(
                dict(shape=shape, fed=fed, alone=True)
                for shape in [(2, 3, 5), (2, 3, 5, 3), (1, 4, 4), (2, 0, 3)]
                for fed in ("rows", "columns", "sizes", "batch", "everything")
            ),
        ),
        *(square(1, dtype=dtype, alone=True) for dtype in ("float32", "float16", "int32")),
        dict(shape=(0, 3), alone=True),
        *(diagonal(3, dtype=dtype) for dtype in DTYPES),
        *(diagonal(size, batch) for size, batch in product((0, 1, 67), [(), (2, 1)])),
        diagonal(3, (0,), fed="rows"),
    ],
)
