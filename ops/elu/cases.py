from common.core.data import FLOATS, wide
from common.core.tolerance import Rounding
from common.describe import Op, Tensor
from common.describe.unary import sizes

OP = Op(
    features=Tensor(FLOATS, values=wide, families={"spread": sizes(1e-4, 1e3)}),
    rounds=Rounding(floor=2e-7, reason="Just below zero, exp(x) - 1 keeps the rounding of 1."),
)
