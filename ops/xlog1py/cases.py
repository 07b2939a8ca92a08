import numpy as np

from common.core.data import COMPLEX, FLOATS
from common.describe import Broadcast, Op, Tensor
from common.describe.binary import every_pair, with_constant, zero_wins
from common.describe.unary import sizes

OP = Op(
    x=Tensor(FLOATS + COMPLEX),
    y=Broadcast(values=sizes(0.125, 100, signs=(1,))),
    rounds=True,
    picked=[
        zero_wins("x", against=[-1, -2, -0.5, 3, np.inf, np.nan]),
        every_pair("near_zero", [-2, 1e6], [1e-10, -1e-7, 1e-5, -1e-3]),
    ],
    nightly=[with_constant(value, name=name) for value in (0, -1, 3) for name in "xy"],
)
