from common.core.data import REALS, distinct
from common.describe import Broadcast, Op, Tensor
from common.describe.binary import divisors, every_pair, multiples, no_integer_zero, with_constant

SIGNS = range(-7, 8), [-3, -2, -1, 1, 2, 3]  # the result has the divisor's sign

OP = Op(
    x=Tensor(REALS, values=distinct),
    y=Broadcast(values=divisors),
    derive=no_integer_zero,
    rounds=True,
    picked=[
        *(every_pair("signs", *SIGNS, dtype) for dtype in ("float32", "int32")),
        multiples(),
        every_pair("past_2p24", [2**24 + 1, -(2**24) - 1, 2**31 - 1], [2, -3, 997], "int32"),
        dict(values="fractions"),
    ],
    nightly=[
        *(every_pair("signs", *SIGNS, dtype) for dtype in ("int64", "int8")),
        *(with_constant(value) for value in (1, -0.75, 0)),
        with_constant(-3, "int32"),
        multiples(const=("y",)),
        multiples("int32"),
        every_pair("large_quotients", [1e10, -1e10, 123456792], [3, 7, 360]),
        every_pair("almost_whole_quotients", [1, 6, -1e-10], [0.1, 0.3]),
    ],
)
