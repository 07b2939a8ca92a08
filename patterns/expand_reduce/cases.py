import numpy as np

from common.core.tensors import Array, Arrays
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor


def derive(x: Array, new_axis: int, reshaped: bool) -> Arrays:
    return {"sizes": np.array(np.expand_dims(x, new_axis).shape, np.int32)} if reshaped else {}


OP = Pattern(
    # Behind the Sum, the new axis takes the place of the one that goes, so the two become one.
    Rewrite("PullUnsqueezeThroughReduce", shows="!Reshape"),
    Rewrite("PullReshapeThroughReduce", shows="!Reshape", on=dict(reshaped=True)),
    x=Tensor(("float32", "int32"), shapes=[(2, 3, 4)]),
    new_axis=OneOf(2, 0, -1),
    axis=OneOf(1, 2, -1, -2),
    keepdims=OneOf(False, True),
    reshaped=Choice(False, True),
    derive=derive,
    const=("sizes",),
    rounds=True,
    picked=[dict(new_axis=-1, axis=-2), dict(new_axis=-1, reshaped=True, keepdims=True)],
)
