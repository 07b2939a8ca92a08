from common.core.data import COMPLEX, FLOATS, wide
from common.describe import Op, Tensor
from common.describe.unary import sizes

OP = Op(
    x=Tensor(FLOATS + COMPLEX, values=wide, families={"spread": sizes(1e-20, 1e20)}),
    rounds=True,
)
