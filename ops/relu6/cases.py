import numpy as np
from numpy.random import Generator

from common.core.case import Case
from common.core.data import REALS, UNSIGNED
from common.core.tensors import Array, Shape
from common.describe import Op, Tensor
from common.describe.unary import around


def near_the_bends(rng: Generator, dtype: str, shape: Shape) -> Array:
    """As much inside [0, 6] as outside, in eighths, which f16 holds exactly."""
    eighths = rng.integers(0 if dtype in UNSIGNED else -24, 73, shape)
    return np.asarray(eighths / 8).astype(dtype)


OP = Op(
    features=Tensor(REALS, values=near_the_bends),
    picked=[Case("at_the_bends", {"features": around(1e-30, 6)})],
)
