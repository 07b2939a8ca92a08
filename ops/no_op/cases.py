from common.core.data import EVERY_TYPE
from common.describe import OneOf, Op, Tensor

OP = Op(
    x=Tensor(EVERY_TYPE, rank=(0, 3)),
    place=OneOf("before", "after_input", "after_branch", "chained", "apart"),
)
