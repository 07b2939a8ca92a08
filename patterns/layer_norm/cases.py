from collections.abc import Callable

import numpy as np

from common.core.tensors import Array, Shape
from common.describe import Axes, Choice, OneOf, Pattern, Rewrite, Tensor, require
from common.describe.constants import filled, require_reduced_fits, spread


def derive(
    x: Array,
    axis: Array,
    keepdims: bool,
    form: str,
    gamma: str | None,
    epsilon: str,
    draw: Callable[[Shape], Array],
) -> dict[str, Array | None]:
    require_reduced_fits(x, axis, keepdims)
    if not keepdims and form != "folded":  # the mean may stretch x, and the variance must fit that
        require_reduced_fits(x - np.zeros(np.delete(x.shape, axis)), axis, keepdims)
    require(gamma or form != "folded")
    affine = {name: draw(spread(x.shape, gamma)) if gamma else None for name in ("gamma", "beta")}
    return {"epsilon": filled(x, 0.125, epsilon), **affine}


FOLDED = dict(form="folded", gamma="row")

OP = Pattern(
    Rewrite("MVNFusionWithoutConstants", shows="MVN"),
    Rewrite("MVNFusionWithConstantsInside", shows="MVN", on=FOLDED),
    Rewrite("MVN6Decomposition", shows="ir:MVN !MVN", on=dict(axis=(0,))),
    x=Tensor(("float32", "float16"), shapes=[(4, 4, 4), (2, 3, 5, 67)]),
    axis=Axes(dtypes=("int32",), options=((2,), (0,), (-1,), 2, (1, 2))),
    form=OneOf("inside", "outside", "folded"),
    keepdims=OneOf(True, False),
    gamma=Choice(None, "row", "column"),
    epsilon=Choice("scalar", "higher"),
    derive=derive,
    const=["epsilon", "gamma", "beta"],
    rounds=True,
    bench=[FOLDED | dict(shape=(1, 128, 768))],
)
