from common.core.data import FLOATS, wide
from common.describe import OneOf, Op, Tensor

OP = Op(
    features=Tensor(FLOATS, values=wide),
    # Above 1, the kernel's slope for negatives differs from the documented max(x, alpha * x).
    alpha=OneOf(0.2, 0.01, 0.0, 1.0, 2.5, -0.3),
    rounds=True,
    picked=[dict(alpha=2.5), dict(alpha=-0.3)],
)
