from common.core.data import EVERY_TYPE
from common.core.tensors import Array
from common.describe import OneOf, Op, Tensor, require


def derive(x: Array) -> None:
    require(len(x))


OP = Op(
    x=Tensor(EVERY_TYPE, rank=(1, 4)),
    use=OneOf("empty", "filled", "loop", "loop_after_one"),
    element_shape=OneOf("static", "open", "unknown", "computed"),
    most=OneOf(-1, 1000),  # max_num_elements, which is a limit and not a length
    derive=derive,
    picked=[dict(use="nothing"), dict(most=1000), dict(use="loop", shape=(9, 4, 5))],
    bench=[dict(use="loop", shape=(100, 32, 256))],
)
