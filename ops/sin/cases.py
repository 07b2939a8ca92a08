from common.core.data import COMPLEX, FLOATS, wide
from common.describe import Op, Tensor
from common.describe.unary import sizes

OP = Op(
    # Position encodings reach thousands of turns.
    x=Tensor(FLOATS + COMPLEX, values=wide, families={"spread": sizes(1e-6, 1e4)}),
    rounds=True,
)
