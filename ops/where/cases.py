import numpy as np
from numpy.random import Generator

from common.core.data import NUMBERS, Fill, moderate
from common.core.tensors import Array, Shape
from common.describe import Op, Tensor

TYPES = [dtype for dtype in ("bool", *NUMBERS) if dtype != "float16"]  # its kernel only refuses


def nonzero(share: float) -> Fill:
    def fill(rng: Generator, dtype: str, shape: Shape) -> Array:
        others = True if dtype == "bool" else moderate(rng, dtype, shape)
        return np.where(rng.random(shape) < share, others, np.zeros((), dtype)).astype(dtype)

    return fill


OP = Op(
    condition=Tensor(
        TYPES, rank=(1, 5), values=nonzero(0.5), families={"none": nonzero(0), "every": nonzero(1)}
    ),
    picked=[
        # Fractions, tiny numbers and NaN count as true, and -0 does not.
        *(dict(dtype="float32", values=kind) for kind in ("ordinary", "specials", "extremes")),
        dict(shape=(2, 1001)),
    ],
    nightly=[
        dict(shape=(2, 2, 3, 2, 2, 3)),
        dict(shape=(70, 1001)),  # enough to be shared among threads
        dict(values="none", const="all"),
        dict(values="none", shapes="resized"),
    ],
)
