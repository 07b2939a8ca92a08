from common.core.data import COMPLEX, specials
from common.describe import Op, Tensor
from common.describe.unary import plane

OP = Op(
    x=Tensor(COMPLEX),
    rounds=True,
    # The squares of these parts are outside the range of float32, though the answers are not.
    picked=[plane("huge", [1, 3e19, -1e30]), plane("tiny", [0, 3e-25, -1e-30, 1])],
    nightly=[plane("specials", specials("float32"))],
)
