from common.core.case import Case
from common.core.data import COMPLEX, FLOATS
from common.describe import Op, Tensor
from common.describe.unary import around, sizes

NEAR_ZERO = around(1e-30, 1e-10, 1e-7, 1e-5, 1e-3)  # what the op is for

OP = Op(
    x=Tensor(FLOATS + COMPLEX, values=sizes(0.25, 10), families={"far": sizes(5, 80)}),
    rounds=True,
    picked=[Case("near_zero", {"x": NEAR_ZERO})],
    nightly=[Case("ends_of_range", {"x": around(88, 88.5, 88.7, 88.8, 200)})],
)
