from common.core.data import COMPLEX, FLOATS, SIGNED
from common.describe import Op, Tensor

OP = Op(x=Tensor(FLOATS + SIGNED + COMPLEX))
