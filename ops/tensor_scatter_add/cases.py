from collections.abc import Callable

from numpy.random import Generator

from common.core.data import INDEX_TYPES, NUMBERS
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.places import leading, places


def derive(
    rng: Generator, draw: Callable[[Shape], Array], tensor: Array, depth: int | str, batch: Shape,
    repeats: bool, index: str, policy: str,
) -> Arrays:  # fmt: skip
    require(tensor.size or 0 in batch)
    grid = leading(tensor.shape, depth)
    return {
        "indices": places(rng, grid, batch, index, repeats, policy),
        "updates": draw(batch + tensor.shape[len(grid) :]),
    }


OP = Op(
    tensor=Tensor(NUMBERS, rank=(1, 5)),
    depth=Choice(2, 1, "all"),  # the axes that an index fixes
    batch=Choice((6,), (1,), (2, 3), (67,)),  # the shape of the indices, but for their last axis
    repeats=Choice(True, False),  # updates of the same place add up
    index=Choice(*INDEX_TYPES),
    policy=OneOf(""),
    derive=derive,
    rounds=True,
    picked=[dict(batch=(0,)), dict(policy="IGNORE"), dict(repeats=True, depth=1), dict(batch=(1,))],
    nightly=[
        dict(policy="ERROR"),
        dict(shape=(0, 4, 5), batch=(0,)),
        dict(shape=(7,), depth=1, batch=(1001,), repeats=True),
        dict(const=["tensor"], shapes="resized"),  # a run must not write into the constant
    ],
    bench=[dict(shape=(8, 384, 768), batch=(512,))],
)
