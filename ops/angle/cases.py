from common.core.data import COMPLEX, specials
from common.describe import Op, Tensor
from common.describe.unary import plane

OP = Op(
    x=Tensor(COMPLEX),
    rounds=True,
    # The sign of a zero decides between pi and -pi.
    picked=[plane("axes", [-2, 0, 1]), plane("signed_zeros", [-2, -0.0, 0.0, 1])],
    nightly=[plane("specials", specials("float32")), plane("far_apart", [1e-30, -1e-6, 1, -1e30])],
)
