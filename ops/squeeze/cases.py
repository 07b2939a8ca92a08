import numpy as np

from common.core.case import Case
from common.core.data import EVERY_TYPE
from common.core.tensors import Array
from common.describe import Axes, Op, Tensor, require


def derive(x: Array, axis: list[int]) -> None:
    require(all(x.shape[along] == 1 for along in axis))


OP = Op(
    # With several sizes of 1, it shows when more or others go than were named.
    x=Tensor(
        EVERY_TYPE,
        shapes=[(1, 4, 1, 5, 1), (), (1,), (3, 1, 1, 67), (4, 5), (1, 1, 1), (1, 0, 1, 5, 1)],
    ),
    axis=Axes(dtypes=(), options=((2,), (), (0,), (-1,), (1, 2), (-1, 0), (-3,), (4, 0, 2))),
    derive=derive,
    picked=[dict(axis=()), dict(axis=(-1,)), dict(axis=(-1, 0))],
    written=[{}, dict(axis=()), dict(axis=(-1, 0)), dict(shape=(1, 1, 1), axis=())],
    nightly=[
        dict(axis=(), shapes="resized"),
        dict(axis=(), shapes="dynamic"),
        dict(axis=(), dtype="complex64"),
        dict(axis=(-1,), dtype="complex64"),
        Case("axis_twice", {"x": np.ones((1, 3, 1), np.float32)}, {"axis": [2, -1]}),
    ],
    bench=[dict(shape=(32, 1, 1, 1280), axis=(1, 2))],
)
