from common.core.data import FLOATS, wide
from common.describe import Op, Tensor
from common.describe.unary import sizes

OP = Op(features=Tensor(FLOATS, values=wide, families={"spread": sizes(1e-20, 1e20)}), rounds=True)
