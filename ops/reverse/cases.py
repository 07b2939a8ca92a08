import numpy as np

from common.core.data import EVERY_TYPE
from common.core.tensors import Array, Arrays
from common.describe import Axes, OneOf, Op, Tensor, require


def derive(x: Array, axes: Array, op: str) -> Arrays:
    require(op != "Reverse" or x.shape[:1] != (0,))
    flags = np.zeros(x.ndim, bool)
    flags[axes] = True
    return {"axes": flags if op == "Reverse" else axes}


OP = Op(
    x=Tensor(EVERY_TYPE),
    axes=Axes(options=((1,), (-1,), (0,), (-2,), (-3,), (0, -1), (2, 0, 1), ())),
    op=OneOf("ReverseV2", "Reverse"),
    derive=derive,
    picked=[dict(op="Reverse"), dict(shape=(2, 4, 5, 3), axes=(2,))],
    nightly=[dict(shape=(2, 2, 3, 2, 2, 3, 2, 2), axes=(1, 6))],
    bench=[dict(shape=(1, 224, 224, 3), axes=(-1,)), dict(shape=(32, 100, 256))],
)
