import numpy as np

from common.core.tensors import Arrays, Shape
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor


def derive(zeros: Shape) -> Arrays:
    return {"indices": np.zeros(zeros, np.int32)}


OP = Pattern(
    Rewrite("EliminateUnsqueezeGather", shows="!ir:Gather !ir:Unsqueeze"),
    x=Tensor(("float32", "int32"), shapes=[(3, 3)]),
    zeros=Choice(scalar=(), single=(1,), pair=(2,)),
    axis=OneOf(1, 0),
    derive=derive,
    const=("indices",),
)
