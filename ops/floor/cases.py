from common.core.case import Case
from common.core.data import FLOATS
from common.describe import Op, Tensor
from common.describe.unary import JUMPS

OP = Op(x=Tensor(FLOATS), picked=[Case("at_jumps", {"x": JUMPS})])
