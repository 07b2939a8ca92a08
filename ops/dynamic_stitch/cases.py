import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from common.core.data import EVERY_TYPE
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.places import leading


def derive(
    rng: Generator, draw: Callable[[Shape], Array], x0: Array, id_rank: int, others: list[Shape],
    cover: str, op: str,
) -> Arrays:  # fmt: skip
    require(cover != "repeats" or op == "DynamicStitch")  # only there does the last one win
    shapes = [leading(x0.shape, id_rank), *others]
    counts = [math.prod(shape) for shape in shapes]
    order = rng.permutation(sum(counts)).astype("int32")
    order = {"once": order, "repeats": order // 3, "gaps": order * 2}[cover]
    if cover == "repeats":  # one place takes the first rows, which no race can reorder
        order = order[np.argsort(order != 0, kind="stable")]
    rows = np.split(order, np.cumsum(counts)[:-1])
    return {
        **{f"x{n}": draw(shape + x0.shape[id_rank:]) for n, shape in enumerate(others, 1)},
        **{f"rows{n}": rows[n].reshape(shape) for n, shape in enumerate(shapes)},
    }


OP = Op(
    x0=Tensor(EVERY_TYPE, rank=(1, 4)),
    id_rank=Choice(1, 0, 2),  # of the first piece's indices
    others=Choice(one=[(3,)], none=[], mixed=[(), (2, 3), (0,), (4,)]),  # the other indices' shapes
    cover=Choice("once"),  # how often the indices name each row
    op=OneOf("DynamicStitch", "ParallelDynamicStitch"),
    derive=derive,
    picked=[dict(cover="repeats"), dict(cover="repeats", shape=(1001, 3)), dict(cover="gaps")],
    nightly=[
        dict(cover="repeats", others="mixed", const="all"),
        dict(cover="gaps", const="rest"),
    ],
    bench=[dict(shape=(4096, 512))],
)
