import numpy as np

from common.core.case import Case
from common.describe import Broadcast, OneOf, Op, Tensor

OP = Op(
    a=Tensor(["string"], rank=(0, 3)),
    b=Broadcast(options=["same", "scalar"]),
    separator=OneOf(nothing="", comma=", "),
    bench=[dict(shape=(1024, 26))],
    picked=[
        Case("six_parts", {"a": np.array(["a", "bc"]), "b": np.array(["d", ""])}, {"rounds": 2})
    ],
)
