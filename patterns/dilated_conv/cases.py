from collections.abc import Callable

from common.core.tensors import Array, Arrays
from common.describe import OneOf, Pattern, Rewrite, Tensor, require


def derive(x: Array, depthwise: bool, dilation: int, draw: Callable[..., Array]) -> Arrays:
    require(all(size % 2 == 0 and size >= 8 for size in x.shape[1:3]))
    require(x.shape[-1] > 0 or depthwise)
    require(dilation == 1 or not depthwise)  # TensorFlow ignores a depthwise op's dilations
    return {"filters": draw((2, 2, x.shape[-1], 2))}


UNWRAPPED = "!ir:SpaceToBatch !ir:BatchToSpace"

OP = Pattern(
    Rewrite("DilatedConvolutionConverter", shows=UNWRAPPED),
    Rewrite("DilatedConvolutionConverter", shows=UNWRAPPED, on=dict(depthwise=True)),
    x=Tensor(("float32",), shapes=[(1, 8, 8, 2), (2, 10, 8, 3)]),
    block_back=OneOf(same=[2, 2], other=[4, 1]),
    margin=OneOf(2, 0),
    crop=OneOf(0, 1),
    depthwise=OneOf(False, True),
    padding=OneOf("VALID", "SAME"),
    stride=OneOf(1, 2),
    dilation=OneOf(1, 2),
    derive=derive,
    const=("filters",),
    rounds=True,
    picked=[dict(block_back="other", padding="SAME"), dict(block_back="other", dilation=2)],
)
