from common.core.case import Case
from common.core.data import COMPLEX, FLOATS, between
from common.describe import Op, Tensor
from common.describe.unary import around, sizes

OP = Op(
    # Written as a logarithm, it would overflow with the square of x.
    x=Tensor(FLOATS + COMPLEX, values=between(1, 10), families={"spread": sizes(1, 1e38, (1,))}),
    rounds=True,
    picked=[Case("end_of_domain", {"x": around(1, 2, steps="float16")})],
)
