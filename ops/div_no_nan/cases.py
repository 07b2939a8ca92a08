from common.core.data import COMPLEX, FLOATS
from common.describe import Broadcast, Op, Tensor
from common.describe.binary import every_pair, with_constant

OP = Op(
    x=Tensor(FLOATS + COMPLEX),
    y=Broadcast(),
    rounds=True,
    picked=[
        every_pair("zeros", [-3, 0, 2], [0.0, -0.0, 2, -2]),
        every_pair("near_zero", [0, 2**-10], [2**-24, -(2**-14), 1e-30]),  # these are not 0
        with_constant(0),
    ],
    nightly=[
        with_constant(3),
        with_constant(1, name="x"),
        every_pair("zeros", [-3, 0, 2], [0.0, -0.0, 2, -2], const=("y",)),
        *(dict(dtype=dtype, values="ties") for dtype in FLOATS[1:]),
        every_pair("huge_constant", [1e38, -2e38], [3e38], const=("y",)),  # 1 / y underflows
    ],
)
