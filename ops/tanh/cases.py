from common.core.data import COMPLEX, FLOATS, wide
from common.describe import Op, Tensor

OP = Op(x=Tensor(FLOATS + COMPLEX, values=wide), rounds=True)
