from common.describe import Broadcast, OneOf, Op, Tensor

OP = Op(
    a=Tensor(["string"], rank=(0, 3)),
    b=Broadcast(options=["same", "scalar"]),
    separator=OneOf(nothing="", comma=", "),
    bench=[dict(shape=(1024, 26))],
)
