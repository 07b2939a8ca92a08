from collections.abc import Callable

from common.core.tensors import Array, Arrays
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor, require
from common.describe.constants import on_grid

POOLED, SUMMED = dict(then="pool"), dict(then="sum", biased=False)


def derive(x: Array, biased: bool, draw: Callable[..., Array]) -> Arrays:
    require(x.shape[-1] > 0)
    shapes = {"filters": (2, 2, x.shape[-1], 4)} | ({"bias": (4,)} if biased else {})
    drawn = {"x": x} | {name: draw(shape) for name, shape in shapes.items()}
    # Quarters, or rounding to 16 bits could lift a sum past the corner of Relu.
    return {name: on_grid(array, 4) for name, array in drawn.items()}


OP = Pattern(
    Rewrite("FuseConvolutionAndSimpleOperation", shows="Convolution+Relu"),
    Rewrite("FuseConvolutionMatMulDeconvAndBias", shows="Convolution+Add"),
    Rewrite(
        "FuseConvolutionAndSimpleOperationThroughMaxPool",
        shows="Convolution+Relu",
        on=POOLED,
        cells="cpu-fp32-new",
    ),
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
