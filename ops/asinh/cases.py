from common.core.data import COMPLEX, FLOATS, wide
from common.describe import Op, Tensor
from common.describe.unary import sizes

OP = Op(
    # Written as a logarithm, it would cancel near 0 and far below it, and overflow far above.
    x=Tensor(FLOATS + COMPLEX, values=wide, families={"spread": sizes(1e-30, 1e38)}),
    rounds=True,
)
