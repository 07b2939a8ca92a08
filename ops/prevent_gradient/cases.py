from common.core.data import EVERY_TYPE
from common.describe import OneOf, Op, Tensor

OP = Op(
    x=Tensor(EVERY_TYPE),
    followed=OneOf(False, True),  # by another op, without which the model computes nothing
    nightly=[dict(followed=True, dtype="complex64"), dict(followed=True, const="all")],
)
