import numpy as np

from common.core.data import EVERY_TYPE
from common.describe import Broadcast, Choice, OneOf, Op, Tensor

OP = Op(
    a=Tensor(EVERY_TYPE, rank=(1, 4)),
    b=Broadcast(options=["same"]),
    limit=Choice(2, 0, 1, 5),
    body=OneOf("rotate", "invariant", "grow"),
    derive=lambda limit: {"trips": np.int32(limit)},
    outputs=["count", "last_a", "last_b"],
    picked=[
        *(dict(body=body) for body in ("invariant", "grow", "swap", "branch", "indexed")),
        # With one output, the graph is pruned of the nodes that nothing reads.
        *(dict(body=body, only="last_a") for body in ("branch", "nested")),
    ],
    bench=[dict(shape=(32, 512), limit=100)],
)
