from collections.abc import Callable

from common.core.data import EVERY_TYPE
from common.core.tensors import Array, Arrays, Shape
from common.describe import Axis, Choice, OneOf, Op, Tensor, require


def derive(draw: Callable[[Shape], Array], x: Array, axis: Array, others: Shape, op: str) -> Arrays:
    require(op == "ConcatV2" or axis.dtype == "int32")
    along = int(axis) % x.ndim
    before, after = x.shape[:along], x.shape[along + 1 :]
    return {f"x{n:02}": draw((*before, size, *after)) for n, size in enumerate(others, 1)}


OP = Op(
    x=Tensor(EVERY_TYPE, rank=(1, 5)),
    axis=Axis(),
    others=Choice((2,), (1, 3), (4, 4, 4), (0, 2)),  # the other parts' sizes along the axis
    op=OneOf("ConcatV2", "Concat"),
    derive=derive,
    picked=[dict(axis=-1, others=(1, 2) * 6), dict(op="Concat", axis=-1, others=(1, 3))],
    nightly=[
        dict(shape=(3, 0, 5)),
        dict(shape=(3, 0, 5), others=(0,)),
        dict(others=(0,), const="rest"),
        dict(shape=(1, 16, 3, 3), others=(16, 8)),  # which can be joined in place
        dict(dtype="complex64", axis=-1),
    ],
    bench=[dict(shape=(1, 56, 56, 128), axis=-1, others=(32, 64))],
)
