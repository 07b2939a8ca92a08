import math

from numpy.random import Generator

from common.core.data import EVERY_TYPE
from common.core.tensors import Array, Arrays
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.places import leading
from common.describe.segments import sorted_ids


def derive(
    rng: Generator, x: Array, count: int, unused: str, id_rank: int, only: str | None
) -> Arrays:
    used = {"none": range(count), "first": range(1, count), "last": range(count - 1)}[unused]
    require(used and (only != "part1" or count > 1))
    shape = leading(x.shape, id_rank)
    return {"ids": rng.permutation(sorted_ids(rng, math.prod(shape), used, "int32")).reshape(shape)}


OP = Op(
    x=Tensor(EVERY_TYPE, shapes=[(9, 5), (13,), (6, 3, 67), (1, 1), (0, 5)]),
    count=OneOf(2, 1, 5),
    unused=Choice("none", "first", "last"),  # the part that gets no rows
    id_rank=Choice(1),
    derive=derive,
    outputs=["part0", "part1"],
    picked=[dict(shape=(300,)), dict(id_rank=2)],  # each part must keep the order of its rows
    nightly=[dict(id_rank=0), dict(shape=(300, 2), count=5, const="rest")],
    bench=[dict(shape=(4096, 512), count=8)],  # tokens to their experts
)
