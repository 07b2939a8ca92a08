import numpy as np

from common.core.case import Case
from common.core.data import FLOATS, between
from common.describe import Op, Tensor

# As attention masks its scores. The last row is masked whole.
MASKED = np.array([[1, -np.inf, 2], [-1e9, 0.5, 0.25], [-1e9, -1e9, -1e9]], np.float32)


def scaled(beta: float) -> Case:
    logits = between(-3, 3)
    return Case(
        f"beta_{beta}", lambda rng: {"logits": logits(rng, "float32", (3, 67))}, {"beta": beta}
    )


OP = Op(
    # exp overflows on the first kind and underflows on the second, unless the largest is taken off.
    logits=Tensor(
        FLOATS, rank=(1, 5), families={"high": between(95, 100), "low": between(-120, -115)}
    ),
    rounds=True,
    picked=[Case("masked", {"logits": MASKED})],
    written=[scaled(0.25), scaled(3.0)],
)
