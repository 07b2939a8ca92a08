from common.core.data import FLOATS, wide
from common.core.tolerance import Rounding
from common.describe import Op, Tensor
from common.describe.unary import sizes

OP = Op(
    x=Tensor(FLOATS, values=wide, families={"shoulders": sizes(0.5, 6)}),
    rounds=Rounding(floor=6e-7, reason="It is 1 less a polynomial term, so its error is absolute."),
)
