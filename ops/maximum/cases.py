from common.core.data import REALS
from common.describe import Broadcast, Op, Tensor
from common.describe.binary import neighbours, with_constant

OP = Op(
    x=Tensor(REALS, families={"neighbours": neighbours}),
    y=Broadcast(),
    picked=[with_constant(0), dict(values="infinities")],
    nightly=[
        with_constant(-2.5, name="x"),
        with_constant(-3, "int32"),
        dict(values="specials", const="first"),
        dict(values="specials", const="rest"),
    ],
)
