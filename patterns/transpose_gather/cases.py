import numpy as np

from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor, require
from common.describe.shapes import transposed

BATCHED = dict(batch_dims=1, taken="matrix", perm=(0, 2, 1))


def derive(x: Array, perm: Shape, sides: str, taken: object, batch_dims: int) -> Arrays:
    shape, orders = transposed(x.shape, perm, sides)
    indices = np.array(taken, np.int32)
    require(min(shape) > 1 and indices.shape[:batch_dims] == shape[:batch_dims])
    if "last" in orders:
        rank = x.ndim - 1 + indices.ndim - batch_dims
        last = [axis for axis in (*orders["last"], x.ndim) if axis < rank]
        orders["last"] = np.array(last, np.int32)
    return {"indices": indices, **orders}


OP = Pattern(
    Rewrite("TSGatherForward", shows="!ir:Transpose"),
    x=Tensor(("float32", "int32"), shapes=[(3, 3, 3), (2, 4, 5)]),
    taken=Choice(
        vector=[1, 0], scalar=1, single=[1], row=[[1, 0]], matrix=[[1, 0], [0, 0], [0, 1]]
    ),
    axis=OneOf(1, -1),
    batch_dims=OneOf(0),
    perm=Choice((2, 0, 1)),
    sides=Choice("both", "before", "after"),
    derive=derive,
    const=("first", "last", "indices"),
    picked=[dict(taken="single", sides="after"), BATCHED | dict(sides="before")],
    nightly=[BATCHED | dict(sides="after")],
)
