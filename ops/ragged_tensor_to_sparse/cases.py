from typing import Any

import numpy as np
from numpy.random import Generator

from common.core.data import EVERY_TYPE
from common.core.tensors import Array, Shape
from common.describe import Choice, OneOf, Op, Tensor
from common.describe.segments import USED, sorted_ids


def derive(
    rng: Generator, entries: Array, used: Shape, spare: int, nested: bool, index: str
) -> dict[str, Any]:
    ids, count = sorted_ids(rng, len(entries), used, index), used[-1] + 1 + spare
    return {
        "splits": np.searchsorted(ids, range(count + 1)).astype(index),
        "outer_splits": np.array([0, 1, 1, count], index) if nested else None,
    }


OP = Op(
    entries=Tensor(EVERY_TYPE, shapes=[(9,), (1,), (67,), (0,)]),
    used=USED,
    spare=Choice(0, 2),  # empty rows at the end
    nested=Choice(False),
    followed=OneOf(True),  # by another op, without which OpenVINO loses the name of `flat`
    index=Choice("int64", "int32"),
    derive=derive,
    picked=[dict(shape=(13, 2)), dict(nested=True), dict(followed=False)],
    bench=[dict(shape=(8192,))],
    harmless={"a fault with more than 4 operands": "The tokenizers refuse so many ragged axes."},
)
