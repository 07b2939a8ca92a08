from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from common.core.case import Case
from common.core.data import INDEX_TYPES, REALS
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor


def derive(rng: Generator, draw: Callable[[Shape], Array], x: Array, removed: str) -> Arrays:
    ways = {"some": [x[::3], x[:1], draw((2,))], "last": [x[-1:]], "all": [x], "none": [x[:0]]}
    y = rng.permutation(np.concatenate(ways[removed]))
    # TensorFlow hashes the bits of a 16-bit float, so whether it finds -0 under 0 is chance.
    return {"y": y[y != 0] if "float16" in x.dtype.name else y}


# A NaN equals nothing, and 0 equals -0.
ODD = {"x": np.array([np.nan, 0, np.inf, 1], "float32"), "y": np.array([-0.0, np.nan], "float32")}

OP = Op(
    x=Tensor((*REALS, "string"), shapes=[(20,), (1,), (67,), (0,)]),
    removed=Choice("some", "last"),
    out_idx=OneOf(*INDEX_TYPES),
    derive=derive,
    outputs=["kept", "places"],
    picked=[
        dict(removed="all"),
        dict(removed="none"),
        dict(values="ties", removed="last"),
        dict(shape=(300,)),
    ],
    nightly=[Case("nan_and_zeros", ODD), dict(shape=(1001,)), dict(removed="none", const="rest")],
    bench=[dict(shape=(2000,), dtype="int64")],
)
