from common.core.case import Case
from common.core.data import FLOATS
from common.describe import Op, Tensor
from common.describe.unary import JUMPS

OP = Op(
    x=Tensor((*FLOATS, "int32", "int64")),  # the other documented types have no kernel
    picked=[Case("at_jumps", {"x": JUMPS})],
    nightly=[dict(values="ties", const="all")],  # folding must take halves to even too
)
