from common.describe import Axes, OneOf, Pattern, Rewrite, Tensor
from common.describe.constants import require_reduced_fits

OP = Pattern(
    Rewrite("SoftmaxFusion", shows="Softmax"),
    Rewrite("SoftmaxFusion", shows="Softmax !ir:ReduceMax", on=dict(shifted=True)),
    # Equal sizes let a sum without keepdims broadcast along another axis.
    x=Tensor(("float32", "float16"), shapes=[(4, 4), (3, 3, 3), (2, 5, 67)]),
    axis=Axes(options=((1,), 1, (0,), (-1,), (0, 1))),
    shifted=OneOf(False, True),
    keepdims=OneOf(True, False),
    max_keepdims=OneOf(True),
    tap=OneOf(False, True),
    derive=require_reduced_fits,
    rounds=True,
    picked=[dict(shifted=True, max_keepdims=False), dict(shifted=True, keepdims=False)],
    nightly=[dict(shape=(4, 1), keepdims=False)],
    bench=[dict(shape=(512, 512))],
)
