from numpy.random import Generator

from common.core.data import between
from common.core.tensors import Array, Arrays
from common.describe import OneOf, Pattern, Rewrite, Tensor, require
from common.describe.constants import on_grid


def derive(x: Array, values: str, layer: str, padding: str, bits: int, rng: Generator) -> Arrays:
    """The data lies a quarter of a step off its levels, so that no rounding decides."""
    require(values != "specials")  # TensorFlow does not say which level a NaN takes
    require(layer != "dense" or padding == "SAME")
    require(layer != "conv" or x.shape[-1] > 0)
    require(padding == "SAME" or min(x.shape[1:3]) > 0)
    size, largest = x.shape[-1], 2 ** (bits - 1) - 1
    shape = {"dense": (size, 5), "conv": (2, 2, size, 5), "depthwise": (2, 2, size, 1)}[layer]
    weights = (rng.integers(-largest, largest, shape) + 0.25) / 64
    return {"x": on_grid(x, 16) + 1 / 64, "weights": weights.astype(x.dtype)}


OP = Pattern(
    Rewrite("MatMulTransformation", shows="FullyConnected:u8"),
    Rewrite("ConvolutionTransformation", shows="Convolution:u8", on=dict(layer="conv")),
    Rewrite("GroupConvolutionTransformation", shows="Convolution:u8", on=dict(layer="depthwise")),
    x=Tensor(("float32",), shapes=[(1, 4, 4, 4), (2, 3, 5, 19)], values=between(-5, 17)),
    layer=OneOf("dense", "conv", "depthwise"),
    low=OneOf(0, -4, -8),
    padding=OneOf("SAME", "VALID"),
    bits=OneOf(7, 8),  # of the weights. With 7, no sum saturates
    derive=derive,
    const=["weights"],
    rounds=True,
    picked=[dict(layer="conv", low=-4), dict(layer="conv", bits=8)],
    bench=[dict(shape=(1, 56, 56, 64), layer="conv")],
)
