import numpy as np

from common.core.case import Case
from common.core.data import NUMBERS
from common.describe import Op, Tensor
from common.describe.unary import sizes

# float32 cannot hold the square of 4097, and 46340 has the last that int32 can.
ROOTS = np.array([4095, 4097, -4099, 46339, -46340], np.int32)

OP = Op(
    x=Tensor(NUMBERS, families={"spread": sizes(1e-18, 1e18)}),
    rounds=True,
    picked=[Case("large_squares", {"x": ROOTS})],
)
