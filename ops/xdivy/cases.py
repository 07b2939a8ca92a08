import numpy as np

from common.core.data import COMPLEX, FLOATS
from common.describe import Broadcast, Op, Tensor
from common.describe.binary import with_constant, zero_wins

OP = Op(
    x=Tensor(FLOATS + COMPLEX),
    y=Broadcast(),
    rounds=True,
    picked=[zero_wins("x", against=[0, -2, np.inf, np.nan])],
    nightly=[
        *(with_constant(value, name=name) for value in (0, 3) for name in "xy"),
        *(dict(dtype=dtype, values="ties") for dtype in FLOATS[1:]),
    ],
)
