import numpy as np

from common.core.case import Case
from common.core.data import EVERY_TYPE
from common.describe import OneOf, Op, Tensor

OP = Op(
    x=Tensor(EVERY_TYPE, rank=(0, 4)),
    op=OneOf("IteratorV2", "Iterator"),
    outputs=["y", "labels"],
    picked=[
        dict(op="OneShotIterator"),
        Case("six_parts", {"x": np.eye(3, dtype="float32")}, {"count": 5}),
    ],
)
