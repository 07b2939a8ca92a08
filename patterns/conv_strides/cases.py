from collections.abc import Callable

from common.core.tensors import Array, Arrays
from common.describe import OneOf, Pattern, Rewrite, Tensor, require


def derive(x: Array, added: str, draw: Callable[..., Array]) -> Arrays:
    channels, odd = divmod(x.shape[-1], 2 if added == "half" else 1)
    require(channels > 0 and not odd)
    # Exact in f16, or compression could lift a sum past the corner of Relu.
    wide = draw((3, 2, channels, channels), "float16").astype(x.dtype)
    return {"wide": wide, "narrow": draw((1, 1, channels, 3))}


OP = Pattern(
    # The strides move up, and a pooling of one pixel thins out the other branch.
    Rewrite("StridesOptimization", shows="Pooling"),
    x=Tensor(("float32",), shapes=[(1, 4, 4, 4), (2, 7, 5, 6)]),
    added=OneOf("input", "half", "row"),
    margin=OneOf(0, 1),
    stride=OneOf(2, 3),
    tap=OneOf(False, True),
    derive=derive,
    const=("wide", "narrow"),
    rounds=True,
)
