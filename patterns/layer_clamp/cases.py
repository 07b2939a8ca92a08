"""In a TFLite file, the clamp is an option of the layer's own operator."""

from collections.abc import Callable
from itertools import product

from common.core.tensors import Array, Arrays, Shape
from common.describe import OneOf, Pattern, Tensor, require
from common.describe.constants import on_grid

ARITHMETIC = ("add", "sub", "mul", "div")
WEIGHTED = ("conv", "depthwise", "transposed", "dense", "flat_dense")
LAYERS = (*WEIGHTED, *ARITHMETIC, "max_pool", "avg_pool")
CLAMPS = ("relu6", "relu", "unit")


def derive(x: Array, layer: str, draw: Callable[[Shape], Array]) -> Arrays:
    require(x.ndim == 4 and x.size)
    width, channels = x.shape[2:]
    shapes: dict[str, Shape] = dict.fromkeys(ARITHMETIC, x.shape[1:]) | {
        "conv": (2, 2, channels, channels),
        "depthwise": (2, 2, channels, 1),
        "conv3d": (1, 2, 2, channels, channels),
        "transposed": (2, 2, channels, channels),
        "dense": (channels, channels),
        "flat_dense": (width * channels, channels),
    }
    # Weighted sums, and x alone elsewhere, reach past both ends of each clamp.
    weighted = layer in (*WEIGHTED, "conv3d")
    drawn = {"x": x if weighted else x**3 * 1.5}
    drawn |= {"other": draw(shapes[layer])} if layer in shapes else {}
    drawn |= {"bias": draw((channels,))} if weighted else {}
    # Eighths, or rounding to 16 bits could lift a sum past a corner.
    return {name: on_grid(array, 8) for name, array in drawn.items()}


OP = Pattern(
    x=Tensor(("float32",), shapes=[(2, 5, 4, 8)]),
    layer=OneOf(*LAYERS),
    clamp=OneOf(*CLAMPS),
    derive=derive,
    const=("other", "bias"),
    rounds=True,
    # The converter would turn a constant divisor into a factor.
    picked=[
        dict(layer=layer, clamp=clamp, const="none" if layer == "div" else "usual")
        for layer, clamp in product(LAYERS, CLAMPS)
    ],
    written=[dict(layer="flat_dense"), *(dict(layer="conv3d", clamp=clamp) for clamp in CLAMPS)],
)
