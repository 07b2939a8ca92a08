from typing import Any

from common.core.tensors import Array, Shape
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor, require
from common.describe.shapes import transposed

PASSES = [
    ("TSCumSumForward", "cumsum"),
    ("TSConcatForward", "concat"),
    ("TSSplitForward", "split"),
    ("TSDataMovementForward", "pad"),
    ("TSSliceForward", "slice"),
    ("TSUnsqueezeForward", "squeeze"),
    ("TSSqueezeForward", "squeeze"),
]
NEAR_MISSES = ("log_softmax", "to_batch", "to_space")


def derive(x: Array, perm: Shape, sides: str, between: str) -> dict[str, Any]:
    require(min(x.shape) > 1)
    require(not between.startswith("to_") or all(size % 4 == 0 for size in x.shape))
    return {"pooled": True} if sides == "image" else transposed(x.shape, perm, sides)[1]


OP = Pattern(
    *(Rewrite(name, shows="!ir:Transpose", on=dict(between=op)) for name, op in PASSES),
    x=Tensor(("float32",), shapes=[(4, 4, 4, 4)]),
    between=OneOf(*dict.fromkeys(op for _, op in PASSES), *NEAR_MISSES),
    perm=Choice((2, 0, 3, 1)),
    sides=Choice("both", "after", "image"),
    derive=derive,
    const=("first", "last"),
    rounds=True,
    picked=[dict(between="log_softmax", sides="image")],
    nightly=[dict(between=op, sides="before") for _, op in PASSES[:-1]],
)
