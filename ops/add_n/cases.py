from collections.abc import Callable

from common.core.data import NUMBERS
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor


def derive(draw: Callable[[Shape], Array], x: Array, count: int) -> Arrays:
    return {f"x{number}": draw(x.shape) for number in range(2, count + 1)}


OP = Op(
    x=Tensor(NUMBERS),
    count=Choice(3, 1, 2, 4, 9),  # a sum by pairs may lose the odd one
    x_again=OneOf(False, True),  # the same tensor is then two of the terms
    derive=derive,
    rounds=True,
    picked=[dict(count=1), dict(count=9, x_again=True), dict(dtype="complex64")],
    nightly=[dict(count=16), dict(count=33), dict(dtype="complex64", count=1)],
)
