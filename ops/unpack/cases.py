from common.core.data import EVERY_TYPE
from common.core.tensors import Array
from common.describe import Axis, Op, Tensor, require


def derive(x: Array, axis: int, only: str | None) -> dict[str, int]:
    require(x.shape[axis] >= (2 if only == "part1" else 1))  # a graph needs an output
    return {"num": x.shape[axis]}


OP = Op(
    x=Tensor(EVERY_TYPE, rank=(1, 5)),
    axis=Axis(dtypes=(), options=(0, 1, -1, -2, 2, -3)),
    derive=derive,
    outputs=["part0", "part1"],
    picked=[
        dict(shape=(3, 3, 3), axis=-1),
        dict(shape=(1, 4, 1, 5), axis=1),
        dict(shape=(9, 4, 5)),
    ],  # other 1s stay
    nightly=[dict(dtype="complex64", axis=-1), dict(dtype="int32", shape=(4,))],
    bench=[dict(shape=(32, 20, 512), axis=1)],  # the steps of a sequence
)
