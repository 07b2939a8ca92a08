from common.core.data import EVERY_TYPE
from common.describe import Broadcast, OneOf, Op, Tensor

OP = Op(
    a=Tensor(EVERY_TYPE, rank=(1, 4)),
    b=Broadcast(options=["same"]),
    body=OneOf("join", "twice", "nested", "passed_on", "repeated", "unused"),
    op=OneOf("StatefulPartitionedCall", "PartitionedCall"),
    outputs=["first", "second"],
    picked=[dict(body="six_tensors")],
)
