from common.core.data import EVERY_TYPE
from common.core.tensors import Array
from common.describe import OneOf, Op, Tensor, require


def derive(x: Array, element_shape: str) -> None:
    require(len(x) or element_shape == "computed")  # with no element, TensorFlow needs every size


OP = Op(
    x=Tensor(EVERY_TYPE, rank=(2, 5)),
    element_shape=OneOf("static", "open", "unknown", "computed"),
    use=OneOf("rows"),
    result=OneOf("tensor"),
    derive=derive,
    picked=[
        dict(use="blank"),
        dict(result="lengths"),
        *(dict(use=use, element_shape="open") for use in ("ragged", "leading_dims")),
    ],
)
