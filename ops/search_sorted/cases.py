from collections.abc import Callable

import numpy as np

from common.core.data import INDEX_TYPES, REALS
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor


def derive(draw: Callable[[Shape], Array], sought: Array, length: int) -> Arrays:
    """The rows hold some of what is sought, twice over, but no NaN, which has no place in order."""
    rows = draw((len(sought), length))
    shared = np.repeat(sought, 2, 1)[:, : length // 2]
    rows[:, : shared.shape[1]] = np.where(shared == shared, shared, rows[:, : shared.shape[1]])
    return {"rows": np.sort(rows)}


OP = Op(
    sought=Tensor(REALS, shapes=[(3, 7), (2, 67), (1, 1)]),
    op=OneOf("LowerBound", "UpperBound"),
    length=Choice(11, 1, 64),
    out_type=OneOf(*INDEX_TYPES),
    derive=derive,
    nightly=[
        dict(length=0),
        dict(length=1001, shapes="dynamic"),
        dict(op="UpperBound", values="specials"),
        dict(op="UpperBound", values="ties", shapes="dynamic"),
    ],
)
