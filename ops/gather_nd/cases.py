import numpy as np
from numpy.random import Generator

from common.core.data import EVERY_TYPE
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.places import leading, places


def derive(
    rng: Generator, params: Array, depth: int | str, take: Shape, index: str, policy: str
) -> Arrays:
    require(params.size or 0 in take)
    require(params.size <= np.iinfo(index).max)  # TensorFlow counts the elements in that type
    return {"indices": places(rng, leading(params.shape, depth), take, index, policy=policy)}


OP = Op(
    params=Tensor(EVERY_TYPE, rank=(1, 5)),
    depth=Choice(2, 1, "all"),  # the axes that an index fixes
    take=Choice((6,), (), (2, 3), (67,)),  # the shape of the indices, but for their last axis
    index=Choice("int32", "int64", "int16"),
    policy=OneOf(""),
    derive=derive,
    picked=[dict(take=(0,)), dict(policy="IGNORE"), dict(shape=(4, 4, 4), depth="all")],
    nightly=[
        dict(depth=0),  # each index takes the whole tensor
        dict(policy="ERROR"),
        dict(shape=(0, 4, 5), take=(0,)),
        dict(depth="all", dtype="int8"),
        dict(depth="all", take=(), const="rest"),
    ],
    bench=[dict(shape=(8, 384, 768), take=(8, 64))],
)
