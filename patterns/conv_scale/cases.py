from collections.abc import Callable

from common.core.tensors import Array, Arrays
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor, require
from common.describe.constants import spread

FUSIONS = {
    "ConvolutionMultiplyFusion": dict(),
    "GroupConvolutionMultiplyFusion": dict(kind="depthwise"),
    "ConvolutionBackpropDataMultiplyFusion": dict(kind="transposed"),
    "MultiplyConvolutionFusion": dict(side="before"),
    "MultiplyGroupConvolutionFusion": dict(kind="depthwise", side="before"),
}


def derive(x: Array, kind: str, side: str, scales: str, draw: Callable[..., Array]) -> Arrays:
    if scales == "widening":  # the Mul makes the channels that the filters expect
        require(x.shape[-1] == 1)
        return {"filters": draw((2, 3, 3, 2)), "scale": draw((3,))}
    require(side == "after" or scales != "higher")
    channels = x.shape[-1]
    require(channels > 0 or kind == "depthwise")
    filters = draw((2, 3, channels, 1 if kind == "depthwise" else channels))
    return {"filters": filters, "scale": draw(spread(x.shape, scales))}


OP = Pattern(
    *(Rewrite(name, shows="!ir:Multiply", on=graph) for name, graph in FUSIONS.items()),
    x=Tensor(("float32",), shapes=[(1, 4, 4, 4), (2, 5, 6, 3)]),
    kind=OneOf("plain", "depthwise", "transposed"),
    side=OneOf("after", "before"),
    scales=Choice("row", "scalar", "column", "higher"),
    tap=OneOf(False, True),
    derive=derive,
    const=("filters", "scale"),
    rounds=True,
    picked=[dict(side="before", scales="widening", shape=(1, 4, 4, 1))],
)
