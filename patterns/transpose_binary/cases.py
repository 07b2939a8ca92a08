from collections.abc import Callable

import numpy as np

from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor
from common.describe.constants import spread
from common.describe.shapes import transposed


def derive(x: Array, perm: Shape, sides: str, others: str, draw: Callable[..., Array]) -> Arrays:
    shape, orders = transposed(x.shape, perm, sides)
    other = draw(spread(shape, others))
    if other.ndim > x.ndim and "last" in orders:
        orders["last"] = np.insert(orders["last"] + 1, 0, 0)
    return {"other": other, **orders}


OP = Pattern(
    Rewrite("TSBinaryForward", shows="!ir:Transpose"),
    Rewrite("TSUnaryForward", shows="!ir:Transpose", on=dict(relu=True)),
    Rewrite("TSFuse", shows="ir:Transpose=1", on=dict(sides="twice")),
    x=Tensor(("float32", "int32"), shapes=[(3, 3, 3), (2, 4, 5)]),
    perm=Choice((2, 0, 1)),
    sides=Choice("both", "before", "after", "twice"),
    others=Choice("row", "scalar", "column", "whole", "doubling"),
    binary=OneOf("Sub", "Mul", "Less"),
    relu=OneOf(False, True),
    tap=OneOf(False, True),
    derive=derive,
    const=("first", "last", "other"),
    rounds=True,
)
