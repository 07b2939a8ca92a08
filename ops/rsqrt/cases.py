from common.core.data import COMPLEX, FLOATS
from common.describe import Op, Tensor
from common.describe.unary import positive, sizes

OP = Op(
    x=Tensor(
        FLOATS + COMPLEX,
        values=positive,
        families={"spread": sizes(1e-37, 1e38, signs=(1,))},  # shows an added epsilon
    ),
    rounds=True,
    picked=[dict(dtype="complex64")],
    nightly=[dict(dtype="complex64", values="ties")],  # on both axes, and so on the branch cut
)
