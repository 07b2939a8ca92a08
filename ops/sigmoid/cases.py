from common.core.data import COMPLEX, FLOATS, wide
from common.describe import Op, Tensor
from common.describe.unary import sizes

OP = Op(
    # The lower tail keeps its relative accuracy, and exp overflows past 88.
    x=Tensor(FLOATS + COMPLEX, values=wide, families={"tails": sizes(5, 200)}),
    rounds=True,
)
