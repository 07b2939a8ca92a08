from common.core.data import COMPLEX, FLOATS, between
from common.describe import Broadcast, Op, Tensor
from common.describe.binary import every_pair, with_constant

OP = Op(
    # Of close values, x² - 2xy + y² would keep nothing.
    x=Tensor((*FLOATS, "int32", "int64", *COMPLEX), families={"close": between(90, 110)}),
    y=Broadcast(),
    rounds=True,
    picked=[with_constant(1.5)],
    nightly=[
        with_constant(0),
        with_constant(-2, name="x"),
        with_constant(3, "int32"),
        every_pair("past_2p24", [4097, -46339], [0, -2], "int32"),
    ],
)
