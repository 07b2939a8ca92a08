from collections.abc import Callable

from common.core.tensors import Array, Arrays
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor
from common.describe.constants import spread


def derive(x: Array, weights_first: bool, others: str, draw: Callable[..., Array]) -> Arrays:
    size = x.shape[-2 if weights_first else -1]
    return {"weights": draw((size, size)), "other": draw(spread(x.shape, others))}


OP = Pattern(
    Rewrite("MatMulMultiplyFusion", shows="FullyConnected+Multiply"),
    Rewrite("ConvertMatMulToFC", shows="FullyConnected"),
    Rewrite("FullyConnectedBiasFusion", shows="FullyConnected+Add", on=dict(then="bias")),
    Rewrite(
        "FuseFullyConnectedAndSimpleOperation", shows="FullyConnected+Relu", on=dict(then="bias")
    ),
    x=Tensor(("float32", "int32"), shapes=[(4, 4), (3, 3, 3), (2, 5, 67)]),
    then=OneOf("scale", "bias"),
    others=Choice("row", "scalar", "column", "whole", "higher", "doubling"),
    weights_first=OneOf(False, True),
    transposed=OneOf(False, True),
    tap=OneOf(False, True),
    derive=derive,
    const=("weights", "other"),
    rounds=True,
    picked=[dict(shape=(3, 3, 3), others="column")],
)
