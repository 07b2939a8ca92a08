from common.core.data import EVERY_TYPE
from common.describe import Op, Tensor

OP = Op(x=Tensor(EVERY_TYPE), picked=[dict(dtype="bool")])
