from common.core.data import COMPLEX, FLOATS
from common.describe import Broadcast, Op, Tensor
from common.describe.binary import every_pair, with_constant

OP = Op(
    x=Tensor(FLOATS + COMPLEX),
    y=Broadcast(),
    rounds=True,
    picked=[with_constant(3), with_constant(1, name="x")],
    nightly=[
        *(with_constant(value) for value in (0, -1, 255, 1e-12, 1e5)),
        with_constant(1, shape=(2, 1)),  # it changes no value, but it does change the shape
        every_pair("huge_constant", [1e38, -2e38], [3e38], const=("y",)),  # 1 / y underflows
    ],
)
