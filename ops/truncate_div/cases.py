from common.core.data import REALS
from common.describe import Broadcast, Op, Tensor
from common.describe.binary import divisors, every_pair, multiples, no_integer_zero, with_constant

SIGNS = range(-7, 8), [-3, -2, -1, 1, 2, 3]  # -7 by 2 is -3

OP = Op(
    x=Tensor(REALS),
    y=Broadcast(values=divisors),
    derive=no_integer_zero,
    picked=[*(every_pair("signs", *SIGNS, dtype) for dtype in ("float32", "int32")), multiples()],
    nightly=[
        *(every_pair("signs", *SIGNS, dtype) for dtype in ("int64", "int8")),
        every_pair("signs", *SIGNS, "int32", const=("x", "y")),
        *(with_constant(value) for value in (1, -0.5, 3)),
        with_constant(-3, "int32"),
        multiples(const=("y",)),
        multiples("int32"),
        every_pair("past_2p24", [2**24 + 1, -(2**24) - 1, 2**31 - 1], [1, -3, 997], "int32"),
    ],
)
