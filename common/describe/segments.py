"""The descriptions of the segment reductions, which join the rows that have the same id."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from common.core import data
from common.core.data import INDEX_TYPES
from common.core.tensors import Array, Arrays
from common.describe.fields import Choice, OneOf, Tensor, require
from common.describe.op import Op
from common.describe.places import leading
from common.describe.windows import below_zero

SHAPES = [(9, 5), (13,), (20, 3, 67), (1, 1), (0, 5)]
# The segments that get rows. Under `many`, each row of a small tensor is a segment of its own.
USED = Choice(full=(0, 1, 2, 3), gaps=(1, 2, 5), one=(0,), many=range(400))
BENCH = [dict(shape=(8192, 64), used="many")]


def sorted_ids(rng: Generator, count: int, used: Sequence[int], dtype: str) -> Array:
    """As far as the count allows, each of the used segments gets a row. Chance deals the rest."""
    rest = rng.choice(used, max(count - len(used), 0))
    return np.sort(np.concatenate([used[:count], rest])).astype(dtype)


def sorted_segments(dtypes: Sequence[str], rounds: bool) -> Op:
    """Of the operands `x` and `ids`."""

    def derive(rng: Generator, x: Array, used: Sequence[int], index: str) -> Arrays:
        return {"ids": sorted_ids(rng, len(x), used, index)}

    return Op(
        x=_rows(dtypes, rounds),
        used=USED,
        index=Choice(*INDEX_TYPES),
        derive=derive,
        rounds=rounds,
        picked=[dict(used="gaps")],
        nightly=[dict(shape=(1001, 3), used="one"), dict(shape=(9, 0))],
        bench=BENCH,
    )


def unsorted_segments(
    dtypes: Sequence[str], id_types: Sequence[str], negative: tuple[int, int], rounds: bool
) -> Op:
    """Of the operands `x`, `ids` and `count`. The rows to leave out get the `negative` ids."""

    def derive(
        rng: Generator, x: Array, used: Sequence[int], spare: int, id_rank: int, dropped: bool,
        index: str, count_type: str,
    ) -> Arrays:  # fmt: skip
        shape = leading(x.shape, id_rank)
        ids = rng.permutation(sorted_ids(rng, math.prod(shape), used, index))
        if dropped:
            ids[::4], ids[1::8] = negative
        return {"ids": ids.reshape(shape), "count": np.array(used[-1] + 1 + spare, count_type)}

    return Op(
        x=_rows(dtypes, rounds),
        used=USED,
        spare=Choice(0, 2),  # segments after the last one that has rows
        id_rank=Choice(1),
        dropped=Choice(False),
        index=Choice(*id_types),
        count_type=Choice(*INDEX_TYPES),
        derive=derive,
        const=["count"],
        rounds=rounds,
        picked=[
            dict(used="gaps", spare=2),
            dict(dropped=True),
            dict(id_rank=2),
            dict(index=id_types[-1]),
        ],
        nightly=[
            dict(id_rank=0),
            dict(id_rank=2, shape=(20, 3, 67), dropped=True),
            dict(dropped=True, used="gaps", const="rest"),
            dict(dropped=True, values="specials"),
            *(dict(used="gaps", dtype=dtype) for dtype in ("int32", "float16", "int8", "uint8")),
            dict(shape=(1001, 3)),
            dict(shape=(9, 0)),
        ],
        bench=BENCH,
    )


def sparse_segments(dtypes: Sequence[str]) -> Op:
    """Of the operands `table`, `rows` and `ids`: rows are looked up, and then joined."""

    def derive(
        rng: Generator, table: Array, lookups: int, used: Sequence[int], index: str, id_type: str
    ) -> dict[str, Any]:
        require(len(table) or not lookups)
        return {
            "rows": data.indices(rng, len(table), (lookups,), index),
            "ids": sorted_ids(rng, lookups, used, id_type),
        }

    return Op(
        table=Tensor(dtypes, shapes=SHAPES),
        lookups=Choice(11, 1, 67),
        used=USED,
        index=Choice(*INDEX_TYPES),
        id_type=Choice(*INDEX_TYPES),
        sparse_gradient=OneOf(False, True),
        derive=derive,
        rounds=True,
        picked=[
            dict(used="gaps", const=["table"]),
            dict(lookups=0),
            dict(index="int64", id_type="int64"),
        ],
        nightly=[dict(lookups=1001, used="one"), dict(shape=(0, 5), lookups=0)],
        bench=[dict(shape=(30000, 64), lookups=8192, used="many", const=["table"])],
    )


def _rows(dtypes: Sequence[str], rounds: bool) -> Tensor:
    """A maximum that starts from zero shows only on negative data."""
    return Tensor(dtypes, shapes=SHAPES, families={} if rounds else {"negative": below_zero})
