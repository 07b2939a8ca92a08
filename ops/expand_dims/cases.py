from common.core.data import EVERY_TYPE
from common.core.tensors import Array, Arrays
from common.describe import Axis, Choice, Op, Tensor


def derive(axis: Array, listed: bool) -> Arrays:
    return {"axis": axis.reshape(1) if listed else axis}


OP = Op(
    x=Tensor(EVERY_TYPE),
    axis=Axis(extra=1, options=(1, -1, 0, -2, 3, -4)),
    listed=Choice(False, True),  # the axis may be a vector of one element
    derive=derive,
    nightly=[dict(dtype="complex64", axis=-1), dict(dtype="string", axis=-1)],
)
