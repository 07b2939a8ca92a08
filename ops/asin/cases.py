from common.core.case import Case
from common.core.data import COMPLEX, FLOATS, between
from common.describe import Op, Tensor
from common.describe.unary import around, sizes

OP = Op(
    x=Tensor(FLOATS + COMPLEX, values=between(-1, 1), families={"small": sizes(1e-30, 0.1)}),
    rounds=True,
    picked=[Case("ends_of_domain", {"x": around(0.5, 1, steps="float16")})],
)
