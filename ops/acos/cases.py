from common.core.case import Case
from common.core.data import COMPLEX, FLOATS, between
from common.describe import Op, Tensor
from common.describe.unary import around

OP = Op(
    x=Tensor(FLOATS + COMPLEX, values=between(-1, 1)),
    rounds=True,
    picked=[Case("ends_of_domain", {"x": around(0, 1, steps="float16")})],
)
