from common.core.data import REALS
from common.describe import Op, Tensor

OP = Op(features=Tensor(REALS))
