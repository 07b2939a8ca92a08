from dataclasses import replace

from common.core.case import Case
from common.core.data import distinct
from common.describe import Broadcast, OneOf, Op, Tensor
from common.describe.binary import divisors, every_pair, multiples, no_integer_zero, with_constant

NAMES = ("Mod", "TruncateMod")  # one kernel in TensorFlow, and two translators in OpenVINO
SIGNS = range(-7, 8), [-3, -2, -1, 1, 2, 3]  # the result has the dividend's sign
LARGE_QUOTIENTS = every_pair("large_quotients", [1e10, -1e10, 123456792], [3, 7, 360])


def by_both_names(*cases: Case) -> list[Case]:
    return [replace(c, name=f"{c.name}-op_{op}", attrs={"op": op}) for c in cases for op in NAMES]


OP = Op(
    x=Tensor(["float32", "float64", "int32", "int64"], values=distinct),
    y=Broadcast(values=divisors),
    op=OneOf(*NAMES),
    derive=no_integer_zero,
    rounds=True,
    picked=by_both_names(
        *(every_pair("signs", *SIGNS, t) for t in ("float32", "int32")), multiples()
    ),
    nightly=[
        *(dict(op=NAMES[1], values=values) for values in ("specials", "extremes", "fractions")),
        *(dict(op=NAMES[1], dtype=dtype) for dtype in ("float64", "int64")),
        *by_both_names(
            *(with_constant(value) for value in (1, -0.75, 0)),
            with_constant(-3, "int32"),
            multiples("int32"),
            every_pair("past_2p24", [2**24 + 1, -(2**24) - 1, 2**31 - 1], [2, -3, 997], "int32"),
            replace(LARGE_QUOTIENTS, exact=True),  # any bound would be larger than the remainders
            every_pair("almost_whole_quotients", [1, -6, -1e-10], [0.1, 0.3]),
            every_pair("folded", *SIGNS, const=("x", "y")),
        ),
    ],
)
