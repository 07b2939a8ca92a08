from common.core.data import EVERY_TYPE
from common.describe import OneOf, Op, Tensor

OP = Op(
    x=Tensor(EVERY_TYPE, rank=(0, 4)),
    op=OneOf("IteratorV2", "Iterator"),
    outputs=["y", "labels"],
    picked=[dict(op="OneShotIterator")],
)
