from common.core.data import REALS
from common.describe import Broadcast, Op, Tensor
from common.describe.binary import divisors, every_pair, multiples, no_integer_zero, with_constant

SIGNS = range(-7, 8), [-3, -2, -1, 1, 2, 3]

OP = Op(
    x=Tensor(REALS),
    y=Broadcast(values=divisors),
    derive=no_integer_zero,
    picked=[
        *(every_pair("signs", *SIGNS, dtype) for dtype in ("float32", "int32")),
        multiples(),
        with_constant(-3, "int32"),
        dict(dtype="uint8"),
    ],
    nightly=[
        *(every_pair("signs", *SIGNS, dtype) for dtype in ("int64", "int8")),
        *(with_constant(value) for value in (1, -0.5, 3)),
        multiples(const=("y",)),
        multiples("int32"),
        multiples("int32", const=("y",)),
        every_pair("past_2p24", [2**24 + 1, -(2**24) - 1, 2**31 - 1], [1, -3, 997], "int32"),
    ],
)
