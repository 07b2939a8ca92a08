import numpy as np

from common.core.case import Case
from common.core.data import FLOATS, wide
from common.core.tolerance import Rounding
from common.describe import Op, Tensor
from common.describe.unary import sizes

OP = Op(
    # Kernels switch to y = x somewhere above 10, and exp overflows past 88.
    features=Tensor(FLOATS, values=wide, families={"high": sizes(5, 200, signs=(1,))}),
    rounds=Rounding(
        floor=1.5e-6, reason="Below zero it is x plus a term near -x, and keeps the rounding of x."
    ),
    # It ends at 1, since in f16 the answers far below zero cannot be told from 0.
    picked=[Case("low", {"features": np.linspace(-87, 1, 45, dtype=np.float32)})],
)
