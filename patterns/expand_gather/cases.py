import numpy as np

from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor, require


def derive(x: Array, zeros: Shape, axis: int) -> Arrays:
    require(axis == 1 or len(x) > 0)
    return {"indices": np.zeros(zeros, np.int32)}


OP = Pattern(
    Rewrite("EliminateUnsqueezeGather", shows="!ir:Gather !ir:Unsqueeze"),
    x=Tensor(("float32", "int32"), shapes=[(3, 3)]),
    zeros=Choice(scalar=(), single=(1,), pair=(2,)),
    axis=OneOf(1, 0),
    derive=derive,
    const=("indices",),
    picked=[dict(zeros="single", axis=0), dict(zeros="pair", axis=0)],
)
