from common.core.data import REALS
from common.describe import Broadcast, Op, Tensor
from common.describe.binary import every_pair, neighbours, with_constant

OP = Op(
    x=Tensor(REALS, families={"neighbours": neighbours}),
    y=Broadcast(),
    picked=[
        dict(shape=(3, 67), values="ties"),
        dict(dtype="int32", values="ties"),
        dict(values="infinities"),
        with_constant(0.5),
    ],
    nightly=[
        with_constant(0, name="x"),
        with_constant(-3, "int32"),
        dict(values="specials", const="rest"),
        *(dict(dtype=dtype, values="neighbours") for dtype in ("float16", "float64")),
        every_pair("denormals", [0, 1e-40, -1e-40], [0, 2e-40]),
    ],
)
