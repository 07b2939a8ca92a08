import numpy as np

from common.core.data import EVERY_TYPE, INDEX_TYPES
from common.core.tensors import Array, Arrays
from common.describe import Choice, Op, Tensor

FAR = 10**6


def derive(x: Array, take: list[tuple[int, int]], index: str) -> Arrays:
    shape = np.array(x.shape, index)
    begin, size = np.resize(np.array(take, index), (x.ndim, 2)).T
    begin = np.minimum(begin, np.where(size > 0, np.maximum(shape - 1, 0), shape))
    return {"begin": begin, "size": np.minimum(size, shape - begin)}


OP = Op(
    x=Tensor(EVERY_TYPE),
    # A begin and a size for each axis in turn, cut down to fit. A size of -1 takes the rest.
    take=Choice(
        mixed=[(0, 2), (1, -1), (2, 2)],
        inner=[(1, 1), (1, 2)],
        rest=[(1, -1), (0, -1)],
        to_the_end=[(1, FAR)],
        last=[(FAR, 1)],
        everything=[(0, -1)],
        nothing=[(1, 0), (0, -1)],
        past_the_last=[(FAR, -1), (0, 2)],
    ),
    index=Choice(*INDEX_TYPES),
    derive=derive,
    const=["begin", "size"],
    picked=[dict(shape=(2, 3, 2, 4, 3))],
    bench=[dict(shape=(8, 384, 768), take="rest")],
)
