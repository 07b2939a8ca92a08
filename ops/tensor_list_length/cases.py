from common.core.data import EVERY_TYPE
from common.core.tensors import Array
from common.describe import OneOf, Op, Tensor, require


def derive(x: Array, made: str, values: str) -> None:
    require(values == "ordinary")  # they are never read
    require(len(x) or made != "pushed")


OP = Op(
    x=Tensor(EVERY_TYPE, rank=(1, 4)),
    made=OneOf("rows", "reserved", "empty", "pushed", "resized"),
    derive=derive,
)
