from common.core.data import NUMBERS
from common.describe import Axis, OneOf, Op, Tensor

OP = Op(
    x=Tensor(NUMBERS, shapes=[(3, 4, 5), (2, 67), (1,)]),
    axis=Axis(options=(-1, 0, 1)),
    exclusive=OneOf(False, True),
    reverse=OneOf(False, True),
    rounds=True,
    picked=[dict(exclusive=True, reverse=True)],
    nightly=[dict(exclusive=True, reverse=True, shapes="dynamic")],
)
