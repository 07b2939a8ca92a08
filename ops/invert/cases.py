from common.core.data import INTEGERS
from common.describe import Op, Tensor
from common.describe.unary import bits

OP = Op(x=Tensor(INTEGERS, values=bits), picked=[dict(dtype="uint8", shape=(3, 67))])
