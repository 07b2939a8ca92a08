import numpy as np

from common.core.tensors import Array, Arrays, Shape
from common.describe import Axes, Choice, OneOf, Pattern, Rewrite, Tensor
from common.describe.shapes import reduced, transposed


def derive(x: Array, axis: Array, perm: Shape, sides: str, keepdims: bool) -> Arrays:
    shape, orders = transposed(x.shape, perm, sides)
    if "last" in orders:
        rank = len(reduced(shape, axis.ravel().tolist(), keepdims))
        orders["last"] = np.extract(orders["last"] < rank, orders["last"])
    return orders


OP = Pattern(
    Rewrite("TSReductionForward", shows="!ir:Transpose"),
    x=Tensor(("float32", "int32"), shapes=[(3, 3, 3, 3), (2, 4, 5, 3)]),
    axis=Axes(options=((1,), -1, (3, 0), ()), dtypes=("int32",)),
    perm=Choice((0, 3, 1, 2), (3, 2, 0, 1)),
    sides=Choice("both", "before", "after"),
    reduction=OneOf("Sum", "Max", "Mean"),
    keepdims=OneOf(True, False),
    derive=derive,
    const=("first", "last"),
    rounds=True,
    picked=[dict(sides=sides, keepdims=False, axis=(3, 0)) for sides in ("before", "after")],
)
