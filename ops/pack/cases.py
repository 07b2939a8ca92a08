from collections.abc import Callable

from common.core.data import EVERY_TYPE
from common.core.tensors import Array, Arrays, Shape
from common.describe import Axis, Choice, Op, Tensor


def derive(draw: Callable[[Shape], Array], x: Array, count: int) -> Arrays:
    return {f"x{n:02}": draw(x.shape) for n in range(1, count)}


OP = Op(
    x=Tensor(EVERY_TYPE),
    axis=Axis(dtypes=(), extra=1, options=(0, 1, -1, -2, 3, -4)),
    count=Choice(2, 1, 3),
    derive=derive,
    picked=[
        dict(axis=-1, count=11),
        dict(axis=-2, count=3),
        dict(dtype="int32", shape=(), count=4, const="rest"),  # as models put a shape together
    ],
    nightly=[dict(dtype="complex64", axis=-1)],
)
