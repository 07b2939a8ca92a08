from common.core.data import EVERY_TYPE
from common.describe import Broadcast, OneOf, Op, Tensor

OP = Op(
    x=Tensor(EVERY_TYPE),
    default=Broadcast(options=["same"]),
    declared=OneOf("static", "open", "unknown"),
    const=["default"],
    picked=[dict(dtype="bool", shape=()), dict(const="none", shapes="dynamic")],
)
