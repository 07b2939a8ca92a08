from collections.abc import Callable

from numpy.random import Generator

from common.core.data import EVERY_TYPE, INDEX_TYPES
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.places import leading, places


def derive(
    rng: Generator, draw: Callable[[Shape], Array], tensor: Array, depth: int | str, batch: Shape,
    repeats: bool, index: str, policy: str, values: str,
) -> Arrays:  # fmt: skip
    require(tensor.size or 0 in batch)
    grid = leading(tensor.shape, depth)
    shape = batch + tensor.shape[len(grid) :]
    rows = places(rng, grid, batch, index, repeats=False, policy=policy).reshape(-1, len(grid))
    if repeats:  # two updates at most, so that checks.py can tell what a lost race gives
        rows[1::4] = rows[:-1:4]
    return {
        "indices": rows.reshape(*batch, len(grid)),
        "updates": draw(shape) if values == "ordinary" else rng.choice(tensor.ravel(), shape),
    }


OP = Op(
    tensor=Tensor(EVERY_TYPE, rank=(1, 5)),
    depth=Choice(2, 1, "all"),  # the axes that an index fixes
    batch=Choice((6,), (1,), (2, 3), (67,)),  # the shape of the indices, but for their last axis
    repeats=Choice(False, True),  # of updates of the same place, the last wins
    index=Choice(*INDEX_TYPES),
    policy=OneOf(""),
    derive=derive,
    picked=[
        dict(batch=(0,)),
        dict(policy="IGNORE"),
        dict(shape=(1031,), depth=1, batch=(1024,), repeats=True),
        dict(batch=(1,)),
    ],
    nightly=[
        dict(policy="ERROR"),
        dict(shape=(0, 4, 5), batch=(0,)),
        dict(repeats=True, const="all"),
        dict(const=["tensor"], shapes="resized"),  # a run must not write into the constant
    ],
    bench=[dict(shape=(8, 384, 768), batch=(512,))],
)
