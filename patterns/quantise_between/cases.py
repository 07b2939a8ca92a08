import numpy as np
from numpy.random import Generator

from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor, require
from common.describe.constants import spread


def near_levels(rng: Generator, dtype: str, shape: Shape) -> Array:
    """An eighth of a step off, so that even three times as much is not halfway."""
    return np.asarray((rng.integers(-96, 160, shape) + 0.125) / 16, dtype)


def derive(x: Array, values: str, others: str, first: int, after: str | None, low: int) -> Arrays:
    require(values == "ordinary")
    require(after != "uint8" or low >= 0)
    return {"other": np.resize([first, 3, -1], spread(x.shape, others)).astype(x.dtype)}


OP = Pattern(
    Rewrite("MulFakeQuantizeFusion", shows="!ir:Multiply"),
    Rewrite("AddFakeQuantizeFusion", shows="!ir:Add", on=dict(before="shift")),
    Rewrite("ReluFakeQuantizeFusion", shows="!ir:Relu", on=dict(before="relu")),
    x=Tensor(("float32",), shapes=[(1, 3, 3, 3), (3, 67)], values=near_levels),
    before=OneOf("scale", "shift", "relu", "relu6"),
    after=OneOf(None, "scale", "finer"),
    low=OneOf(0, -4),
    others=Choice("scalar", "row", "doubling"),
    first=Choice(2, -2),
    derive=derive,
    const=["other"],
    rounds=True,
    picked=[dict(before="relu", low=-4), dict(after="uint8")],
    nightly=[dict(before=None, after=after) for after in ("uint8", "scale")],
    bench=[dict(shape=(1, 56, 56, 64))],
)
