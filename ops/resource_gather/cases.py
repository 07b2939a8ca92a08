from numpy.random import Generator

from common.core.data import EVERY_TYPE, INDEX_TYPES, indices
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require


def derive(rng: Generator, params: Array, batch_dims: int, each: Shape, index_type: str) -> Arrays:
    require(batch_dims < params.ndim and all(params.shape[: batch_dims + 1]))
    shape = (*params.shape[:batch_dims], *each)
    return {"indices": indices(rng, params.shape[batch_dims], shape, index_type)}


OP = Op(
    params=Tensor(EVERY_TYPE, rank=(1, 4)),
    batch_dims=OneOf(0),
    each=Choice((6,), (), (2, 3)),  # the shape of the indices, past the batch
    index_type=Choice(*INDEX_TYPES),
    derive=derive,
    picked=[
        dict(const="first"),
        dict(batch_dims=1),
        dict(shape=(67, 4, 5)),
    ],  # an embedding is a constant
    nightly=[dict(each=(0,)), dict(batch_dims=2)],
    bench=[dict(shape=(30522, 256), each=(8, 384), const="first")],
)
