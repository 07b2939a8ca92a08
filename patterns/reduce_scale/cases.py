from collections.abc import Callable

import numpy as np

from common.core.tensors import Array, Arrays, Shape
from common.describe import Axes, Choice, OneOf, Pattern, Rewrite, Tensor, require
from common.describe.constants import on_grid, spread


def derive(
    x: Array,
    values: str,
    axis: Array,
    first: str,
    keepdims: bool,
    then: str,
    others: str,
    draw: Callable[[Shape], Array],
) -> Arrays:
    require(first != "normalise" or not keepdims)
    made = x if first == "normalise" else np.zeros_like(x).sum(tuple(axis.flat), keepdims=keepdims)
    if then != "quantise":
        return {"other": draw(spread(made.shape, others))}
    require(values != "specials")  # TensorFlow does not say which level a NaN takes
    require(others == "scalar" and first != "mean" and made.ndim)
    # Sums lie on the levels, where no rounding decides. Each range cuts them off elsewhere.
    lows = np.resize([0, -15.9375, -0.5, -15.5], made.shape[-1])
    return {"x": on_grid(x, 16), "other": lows.astype(x.dtype)}


NORM = dict(first="normalise")

OP = Pattern(
    Rewrite("FuseReduceAndSimpleOperation", shows="Reduce+Multiply"),
    Rewrite("FuseMVNAndSimpleOperation", shows="MVN+Multiply", on=NORM),
    x=Tensor(("float32",), shapes=[(4, 4, 4), (4, 4, 4, 4)]),
    axis=Axes(dtypes=("int32",), options=((-1,), (0,), (1,))),
    first=OneOf("sum", "max"),
    keepdims=OneOf(False, True),
    then=OneOf("scale", "shift", "quantise"),
    others=Choice("scalar", "row", "column"),
    derive=derive,
    const=["other"],
    rounds=True,
    picked=[
        dict(axis=(0,), then="quantise"),
        NORM | dict(then="quantise"),
        dict(first="mean", axis=(1,), others="row"),
        dict(then="taken_from", axis=(1,), others="row"),
    ],
    nightly=[
        dict(shape=(2, 5, 67), axis=(1,), others="row"),
        *(dict(shape=(4, 4, 4, 4), axis=axis, others="column") for axis in ((2, 3), (0, 2))),
    ],
    bench=[dict(shape=(8, 128, 768))],
)
