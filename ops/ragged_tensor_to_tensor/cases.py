from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from common.core.data import EVERY_TYPE
from common.core.tensors import Array, Shape
from common.describe import Choice, Op, Tensor, require
from common.describe.segments import USED, sorted_ids


def derive(
    rng: Generator, draw: Callable[[Shape], Array], entries: Array, used: Shape, spare: int,
    partition: str, size: Shape | int, index: str,
) -> dict[str, Any]:  # fmt: skip
    ids, count = sorted_ids(rng, len(entries), used, index), used[-1] + 1 + spare
    splits, nested = np.searchsorted(ids, range(count + 1)).astype(index), "nested" in partition
    kinds = ["VALUE_ROWIDS" if "ids" in partition else "ROW_SPLITS"]
    given = {"rows": ids if "ids" in partition else splits, "sizes": np.array(size, index)}
    if nested or partition == "ids":
        given["outer"] = np.array([0, 1, count] if nested else count, index)
        kinds.insert(0, "ROW_SPLITS" if nested else "FIRST_DIM_SIZE")
    require(np.ndim(size) == 0 or np.size(size) == entries.ndim + 1 + nested)
    return {**given, "default": draw(()), "kinds": kinds}


OP = Op(
    entries=Tensor(EVERY_TYPE, shapes=[(13,), (1,), (67,), (0,)]),
    used=USED,
    spare=Choice(0, 2),  # empty rows at the end
    partition=Choice("splits", "ids"),
    size=Choice((-1, -1), (-1, 2), (2, -1), (9, 70)),  # -1 is as large as the data needs
    index=Choice("int64", "int32"),
    derive=derive,
    const=["sizes", "default"],
    picked=[
        dict(dtype="int32", used="gaps", spare=2, partition="ids"),
        dict(size=-1),  # what to_tensor() passes when it is given no shape
        dict(partition="nested_ids", size=(-1, -1, -1)),
        dict(shape=(13, 2), size=(-1, -1, 2)),
    ],
    nightly=[
        dict(partition="nested_splits", size=(-1, -1, -1)),
        dict(partition="nested_ids", size=(3, 2, 2), used="gaps"),
        dict(shape=(0,), partition="ids", size=(9, 70)),
    ],
    bench=[dict(shape=(8192,), used="many", size=(-1, 128), dtype="int32")],  # padded tokens
    harmless={"a fault with more than 4 operands": "The tokenizers refuse so many ragged axes."},
)
