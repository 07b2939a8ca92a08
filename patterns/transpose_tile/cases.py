import numpy as np

from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor, require
from common.describe.shapes import transposed


def derive(x: Array, perm: Shape, sides: str, times: Shape, pooled: bool) -> Arrays:
    require(x.ndim == len(times) and (x.ndim == 4 or not pooled))
    orders = {} if pooled else transposed(x.shape, perm, sides)[1]
    return {"multiples": np.array(times, np.int32), **orders}


OP = Pattern(
    Rewrite("TSTileForward", shows="!ir:Transpose"),
    x=Tensor(("float32", "int32"), shapes=[(3, 3, 3), (2, 4, 5), (1, 4, 4, 3)]),
    # A swap is its own inverse, and hides a mix-up of the two.
    perm=Choice((0, 2, 1), (2, 0, 1)),
    sides=Choice("both", "before", "after"),
    times=Choice((1, 2, 3), (2, 2, 2), (1, 1, 1), (1, 2, 1, 1)),
    pooled=OneOf(False, True),
    tap=OneOf(False, True),
    derive=derive,
    const=("first", "last", "multiples"),
    picked=[dict(perm=(2, 0, 1), sides="before"), dict(perm=(2, 0, 1), sides="after")],
)
