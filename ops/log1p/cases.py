from common.core.case import Case
from common.core.data import COMPLEX, FLOATS, between
from common.describe import Op, Tensor
from common.describe.unary import around, sizes

OP = Op(
    x=Tensor(
        FLOATS + COMPLEX,
        values=sizes(0.125, 100, signs=(1,)),
        families={"near_zero": sizes(1e-12, 0.01), "negative": between(-0.99, -0.125)},
    ),
    rounds=True,
    nightly=[
        Case("end_of_domain", {"x": around(0.5, 1, steps="float16")}),
        dict(dtype="bfloat16", values="near_zero"),
    ],
)
