from collections.abc import Callable

from common.core.tensors import Array, Arrays
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor, require
from common.describe.constants import spread


def derive(x: Array, scales: str, draw: Callable[..., Array]) -> Arrays:
    require(x.shape[0] > 1 and x.shape[1:] == (2, 2))
    return {"scale": draw(spread(x.shape, scales))}


OP = Pattern(
    # Abs and Mul meet, and become one layer.
    Rewrite("MoveEltwiseUpThroughDataMov", shows="Subgraph=1"),
    x=Tensor(("float32", "int32"), shapes=[(4, 2, 2)]),
    move=OneOf("gather", "reshape"),
    scales=Choice("scalar", "single", "column", "higher"),
    derive=derive,
    const=("scale",),
    rounds=True,
)
