from collections.abc import Callable

from common.core.tensors import Array, Arrays
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor

POOLED, SUMMED = dict(then="pool"), dict(then="sum", biased=False)


def derive(x: Array, biased: bool, draw: Callable[..., Array]) -> Arrays:
    shapes = {"filters": (2, 2, x.shape[-1], 4)} | ({"bias": (4,)} if biased else {})
    # Exact in f16, or compression could lift a sum past the corner of Relu.
    return {name: draw(shape, "float16").astype(x.dtype) for name, shape in shapes.items()}


OP = Pattern(
    Rewrite("FuseConvolutionAndSimpleOperation", shows="Convolution+Relu"),
    Rewrite("FuseConvolutionMatMulDeconvAndBias", shows="Convolution+Add"),
    Rewrite("FuseConvolutionAndSimpleOperationThroughMaxPool", shows="Convolution+Relu", on=POOLED),
    Rewrite("FuseConvolutionSumAndConvolutionSumActivation", shows="Convolution+Add", on=SUMMED),
    x=Tensor(("float32",), shapes=[(2, 8, 8, 4)]),
    then=OneOf("nothing", "pool", "sum"),
    activation=OneOf("relu", "abs", "negative_slope", "swish"),
    biased=Choice(True, False),
    tap=OneOf(False, True),
    derive=derive,
    const=("filters", "bias"),
    rounds=True,
    picked=[POOLED | dict(activation=each) for each in ("abs", "negative_slope", "swish")],
)
