import numpy as np

from common.core.case import Case
from common.core.data import FLOATS, between
from common.core.tolerance import Rounding
from common.describe import Op, Tensor

# As attention masks its scores. The last row is masked whole.
MASKED = np.array([[1, -np.inf, 2], [-1e9, 0.5, 0.25], [-1e9, -1e9, -1e9]], np.float32)

OP = Op(
    logits=Tensor(
        FLOATS,
        rank=(1, 5),
        families={
            "high": between(95, 100),  # exp overflows, unless the largest is taken off
            "low": between(-120, -115),  # and here it underflows
            "peaked": between(-100, 100),  # the logarithm of a softmax would be -inf
        },
    ),
    rounds=Rounding(floor=2.5e-7, reason="A clear winner gets the logarithm of a sum near 1."),
    picked=[Case("masked", {"logits": MASKED})],
    nightly=[dict(shape=(2, 1001))],
)
