from common.core.case import Case
from common.describe import Op, Tensor
from common.describe.unary import JUMPS

OP = Op(
    x=Tensor(["float32", "float64"]),  # the other documented types have no kernel
    picked=[Case("at_jumps", {"x": JUMPS})],
    nightly=[dict(values="ties", const="all")],  # folding must take halves to even too
)
