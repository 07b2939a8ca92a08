from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from common.core.data import NUMBERS
from common.core.tensors import Array, Shape
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.fields import IDLE

READ, SET, MAKE = NEWEST = "MatrixDiagPartV3", "MatrixSetDiagV3", "MatrixDiagV3"
SECOND = [op.replace("V3", "V2") for op in NEWEST]
ALIGNMENTS = ("RIGHT_LEFT", "LEFT_RIGHT", "LEFT_LEFT", "RIGHT_RIGHT")


def derive(
    draw: Callable[[Shape], Array], matrix: Array, dtype: str, op: str, band: Any, align: str,
    sized: str, shapes: str,
) -> dict[str, Any]:  # fmt: skip
    """The ops that make a matrix take only the shape of this one, and its values for diagonals."""
    *batch, rows, columns = matrix.shape
    reads, makes, has_k = "Part" in op, op.startswith("MatrixDiagV"), "V" in op
    band = band if has_k else 0
    low, high = np.min(band), np.max(band)
    require((low > -rows or low == 0) and (high < columns or high == 0))
    # TensorFlow cannot infer the shape of a band, or of given sizes, from an open diagonal.
    require(reads or low == high or shapes in ("static", "resized" if makes else "unranked"))
    require(not makes or sized == "neither" or shapes in ("static", "unranked"))
    packed = (*batch, *[high - low + 1][: int(high > low)])
    packed += (min(rows + min(high, 0), columns - max(low, 0)),)
    matters = {"band": has_k, "align": op in NEWEST and high > low, "sized": makes}
    given: dict[str, Any] = {
        "matrix": None if makes else matrix,
        "k": np.array(band, np.int32) if has_k else None,
        "padding": np.array(9).astype(dtype) if has_k and "Set" not in op else None,
        "align": align if op in NEWEST else None,
        IDLE: [name for name, counts in matters.items() if not counts],
    }
    if not reads:
        given["diagonal"] = np.resize(matrix, packed) if makes else draw(packed)
    if makes:
        given["rows"] = np.array(rows if sized in ("both", "rows") else -1, np.int32)
        given["columns"] = np.array(columns if sized == "both" else -1, np.int32)
    return given


OP = Op(
    matrix=Tensor((*NUMBERS, "bool"), shapes=[(2, 4, 5), (67, 3), (1, 1), (2, 1, 3, 3, 3)]),
    op=OneOf(*NEWEST, *SECOND, "MatrixDiagPart", "MatrixSetDiag"),
    band=Choice(around=(-2, 2), main=0, below=-1, above=(1, 2)),
    align=OneOf(*ALIGNMENTS),
    sized=Choice("both", "rows", "neither"),  # which sizes of a new matrix are given
    derive=derive,
    const=["k", "padding", "rows", "columns"],
    picked=[dict(op=SET, align="LEFT_RIGHT"), dict(op=MAKE)],
    nightly=[
        *(dict(op=op, band=band) for op, band in product(NEWEST, [(1, 1), (2,), (-3, -1)])),
        *(dict(op=op, band=2, const="none") for op in NEWEST),
        *(dict(op=op, band="below", sized="neither", shapes="dynamic") for op in (SET, MAKE)),
        dict(op=MAKE, sized="neither", shapes="resized"),
        *(dict(op=op, dtype="int32", values="large") for op in (SET, MAKE)),
        *(dict(op=op, values="specials") for op in (SET, MAKE)),
        dict(op=MAKE, sized="neither", shapes="resized", band="below"),
    ],
)
