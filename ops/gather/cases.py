from typing import Any

from numpy.random import Generator

from common.core.data import EVERY_TYPE, INDEX_TYPES, indices
from common.core.tensors import Array, Shape
from common.describe import Axis, Choice, OneOf, Op, Tensor, require


def derive(
    rng: Generator, params: Array, axis: Array, batch_dims: int, take: Shape, index: str, op: str
) -> dict[str, Any]:
    along = int(axis) % params.ndim
    batch = batch_dims if batch_dims >= 0 else 1  # a negative one counts from the indices' rank
    require(batch <= along and params.shape[along] and batch_dims in (batch, -len(take)))
    require(op == "GatherV2" or axis == 0)
    drawn = indices(rng, params.shape[along], params.shape[:batch] + take, index)
    return {"indices": drawn, "axis": axis if op == "GatherV2" else None}


OP = Op(
    params=Tensor(EVERY_TYPE, rank=(1, 5)),
    axis=Axis(),
    batch_dims=OneOf(0, 1, 2, -1),
    take=Choice((6,), (), (2, 3), (67,)),  # the shape of the indices, after their batch
    index=Choice(*INDEX_TYPES),
    op=OneOf("GatherV2", "Gather"),
    derive=derive,
    picked=[
        dict(take=(0,)),
        dict(shape=(2, 3, 2, 4, 3), values="fractions", axis=2, batch_dims=2, take=(2, 3)),
    ],
    nightly=[
        # A batch of one, with slices and indices on either side of a vector's length.
        *(dict(shape=(1, 4, size), batch_dims=1) for size in (1, 5, 17)),
        dict(shape=(1, 4), batch_dims=1, take=(67,)),
    ],
    written=[
        dict(axis=0, shape=(7, 5), const=["params", "axis"]),
        dict(axis=0, shape=(4, 3, 67), take=(67,)),
    ],
    bench=[dict(shape=(30522, 128), axis=0, take=(8, 384), const="first")],  # an embedding
)
