import numpy as np

from common.core.tensors import Array
from common.describe import Axes, OneOf, Pattern, Rewrite, Tensor, require


def derive(x: Array, axis: Array, keepdims: bool) -> None:
    left = np.delete(x.shape, axis).tolist()
    require(keepdims or all(a in (1, b) for a, b in zip(left[::-1], x.shape[::-1], strict=False)))


OP = Pattern(
    Rewrite("SoftmaxFusion", shows="Softmax"),
    Rewrite("SoftmaxFusion", shows="Softmax !ir:ReduceMax", on=dict(shifted=True)),
    # Equal sizes let a sum without keepdims broadcast along another axis.
    x=Tensor(("float32", "float16"), shapes=[(4, 4), (3, 3, 3), (2, 5, 67)]),
    axis=Axes(options=((1,), 1, (0,), (-1,), (0, 1))),
    shifted=OneOf(False, True),
    keepdims=OneOf(True, False),
    tap=OneOf(False, True),
    derive=derive,
    rounds=True,
    bench=[dict(shape=(512, 512))],
)
