import numpy as np

from common.core.data import COMPLEX, FLOATS
from common.describe import Broadcast, Op, Tensor
from common.describe.binary import every_pair, with_constant, zero_wins
from common.describe.unary import positive

OP = Op(
    x=Tensor(FLOATS + COMPLEX),
    y=Broadcast(values=positive),
    rounds=True,
    picked=[zero_wins("x", against=[0, -1, 3, np.inf, np.nan])],
    nightly=[
        *(with_constant(value, name=name) for value in (0, 3) for name in "xy"),
        every_pair("spread", [-2, 1], [1e-37, 1e-10, 0.999, 1, 1.001, 1e38]),
    ],
)
