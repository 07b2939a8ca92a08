from common.core.data import COMPLEX, FLOATS, between
from common.describe import Op, Tensor
from common.describe.unary import positive, sizes

OP = Op(
    x=Tensor(
        FLOATS + COMPLEX,
        values=positive,
        families={"spread": sizes(1e-37, 1e38, signs=(1,)), "near_one": between(0.99, 1.01)},
    ),
    rounds=True,
)
