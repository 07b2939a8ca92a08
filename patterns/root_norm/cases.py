from collections.abc import Callable

import numpy as np

from common.core.case import Case, words
from common.core.data import fractions
from common.core.tensors import Array, Shape
from common.describe import Axes, Choice, OneOf, Pattern, Rewrite, Tensor
from common.describe.constants import filled, require_reduced_fits, spread


def derive(
    x: Array,
    axis: Array,
    keepdims: bool,
    gamma: str | None,
    epsilon: str,
    draw: Callable[[Shape], Array],
) -> dict[str, Array | None]:
    require_reduced_fits(x, axis, keepdims)
    shape = (3,) if gamma == "three" else spread(x.shape, gamma or "scalar")
    # Epsilon is large, so that the maximum takes it in some rows.
    return {"epsilon": filled(x, 3, epsilon), "gamma": draw(shape) if gamma else None}


def unit_length(shape: Shape, scale: float = 1) -> Case:
    """With the epsilon that TFLite's L2_NORMALIZATION has built in."""
    fixed = {"axis": np.array(-1, np.int32), "epsilon": np.array(1e-12, np.float32)}
    return Case(
        words("unit_length", shape, scale < 1 and "small"),
        lambda rng: {"x": fractions(rng, "float32", shape) * np.float32(scale), **fixed},
        {"norm": "l2_max"},
        const=tuple(fixed),
    )


L2 = dict(norm="l2_max", gamma=None)

OP = Pattern(
    Rewrite("RMSFusion", shows="RMS"),
    Rewrite("NormalizeL2Fusion", shows="NormalizeL2", on=L2),
    Rewrite("NormalizeL2Decomposition", shows="ir:NormalizeL2 Reduce", on=L2 | dict(axis=(0,))),
    x=Tensor(("float32", "float16"), shapes=[(4, 4), (2, 5, 67)]),
    axis=Axes(dtypes=("int32",), options=((1,), (0,), -1, (1, 0))),
    norm=OneOf("rms", "l2_max", "l2_add"),
    keepdims=OneOf(True, False),
    gamma=Choice("row", None, "column", "higher"),
    epsilon=Choice("scalar", "higher"),
    derive=derive,
    const=["epsilon", "gamma"],
    rounds=True,
    picked=[
        L2 | dict(keepdims=False),
        L2 | dict(epsilon="higher"),
        dict(shape=(4, 1), gamma="three"),
        dict(shape=(2, 5, 67), epsilon="higher"),
    ],
    written=[
        {},
        dict(shape=(2, 5, 67), axis=-1),
        *map(unit_length, [(3, 67), (2, 3, 4, 5)]),
        unit_length((3, 5), 1e-4),
    ],
    nightly=[dict(shape=(2, 5, 67), axis=-1), dict(norm="l2_add", shape=(3, 3, 3), axis=(1, 2))],
    bench=[dict(shape=(128, 768))],
)
