from common.core.case import Case
from common.core.data import COMPLEX, FLOATS, wide
from common.describe import Op, Tensor
from common.describe.unary import around, sizes

OP = Op(
    x=Tensor(FLOATS + COMPLEX, values=wide, families={"spread": sizes(1e-6, 1e3)}),
    rounds=True,
    picked=[Case("near_poles", {"x": around(0.785, 1.571, 4.712, steps="float16")})],
)
