from common.core.data import FLOATS, wide
from common.describe import Broadcast, Op, Tensor
from common.describe.binary import every_pair, with_constant

# Each quadrant and each half-axis. The sign of a zero decides between pi and -pi.
COMPASS = [-2, -0.0, 0.0, 1]

OP = Op(
    y=Tensor(FLOATS, values=wide),
    x=Broadcast(),
    rounds=True,
    picked=[
        every_pair("axes", [-2, 0, 1], [-3, 0.5]),
        every_pair("signed_zeros", COMPASS, COMPASS),
    ],
    nightly=[
        every_pair("far_apart", [1e-30, -1e-30, 1e30, -1e30], [1e-30, -1e-6, 1, -1e30]),
        *(with_constant(value, name=name) for value in (0, -1) for name in "xy"),
    ],
)
