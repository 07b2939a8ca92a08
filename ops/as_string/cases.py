from common.core.data import COMPLEX, EVERY_TYPE, FLOATS
from common.describe import OneOf, Op, Tensor, require


def derive(dtype: str, precision: int, scientific: bool, shortest: bool) -> None:
    require(dtype in FLOATS + COMPLEX or not (precision >= 0 or scientific or shortest))
    require(not (scientific and shortest))


OP = Op(
    x=Tensor(EVERY_TYPE),
    precision=OneOf(-1, 0, 2),
    scientific=OneOf(False, True),
    shortest=OneOf(False, True),
    width=OneOf(-1, 12),
    fill=OneOf(spaces="", zeros="0", plus="+", left="-"),  # a flag of printf
    derive=derive,
    # Models turn ids into strings, to hash them or to look them up.
    picked=[
        *(dict(dtype="int64", shape=shape) for shape in [(), (3, 67)]),
        dict(dtype="int32", values="extremes"),
        dict(dtype="int32", shapes="resized"),
        dict(dtype="int32", width=12, fill="zeros"),
        dict(dtype="bool"),
        *(dict(shortest=True, values=values) for values in ("fractions", "specials", "extremes")),
    ],
    nightly=[dict(dtype="string", width=12), dict(dtype="int32", width=2), dict(precision=12)],
    bench=[dict(dtype="int64", shape=(1024, 26))],
)
