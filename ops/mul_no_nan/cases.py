import numpy as np

from common.core.data import COMPLEX, FLOATS
from common.describe import Broadcast, Op, Tensor
from common.describe.binary import with_constant, zero_wins

OP = Op(
    x=Tensor(FLOATS + COMPLEX),
    y=Broadcast(),
    rounds=True,
    picked=[zero_wins("y", against=[-3, np.inf, -np.inf, np.nan])],
    nightly=[
        *(with_constant(value, name=name) for value in (0, 1) for name in "xy"),
        dict(values="specials", const="rest"),
    ],
)
