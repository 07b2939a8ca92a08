from common.core.data import FLOATS
from common.describe import OneOf, Op, Tensor, require


def derive(values: str) -> None:
    require(values not in ("specials", "infinities"))  # TensorFlow then raises, and has no answer


OP = Op(
    x=Tensor(FLOATS),
    op=OneOf("CheckNumerics", "CheckNumericsV2"),
    followed=OneOf(False, True),  # by another op, without which the model computes nothing
    derive=derive,
    nightly=[dict(followed=True, const="all"), dict(op="CheckNumericsV2", const="all")],
)
