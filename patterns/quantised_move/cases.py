import numpy as np

from common.core.data import between
from common.core.tensors import Array, Arrays
from common.describe import OneOf, Pattern, Rewrite, Tensor, require
from common.describe.constants import on_grid


def derive(x: Array, values: str, then: str, by_channel: bool) -> Arrays:
    """The data lies a quarter of a step off its levels, so that no rounding decides."""
    require(values != "specials")  # TensorFlow does not say which level a NaN takes
    require(then != "gather" or x.shape[-1] > 1)
    low = np.resize([-1, -7.5, -0.25], x.shape[-1:] if by_channel else ())
    return {"x": on_grid(x, 16) + 1 / 64, "low": low.astype(x.dtype)}


OP = Pattern(
    Rewrite("MaxPoolTransformation", shows="Pooling:u8"),
    Rewrite("GatherTransformation", shows="Gather:u8", on=dict(then="gather")),
    Rewrite("StridedSliceTransformation", shows="StridedSlice:u8", on=dict(then="reverse")),
    x=Tensor(("float32",), shapes=[(2, 3, 3, 3), (1, 2, 5, 19)], values=between(-9, 16)),
    then=OneOf("pool", "pad", "gather", "reverse", "clip"),
    by_channel=OneOf(False, True),
    derive=derive,
    const=["low"],
    rounds=True,
    picked=[dict(then="reverse", by_channel=True), dict(then="clip", by_channel=True)],
    bench=[dict(shape=(1, 56, 56, 64))],
)
