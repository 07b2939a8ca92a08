import numpy as np
from numpy.random import Generator

from common.core.tensors import Array, Arrays, Shape
from common.describe import Broadcast, OneOf, Op, Tensor
from common.describe.binary import every_pair


def steps(rng: Generator, dtype: str, shape: Shape) -> Array:
    return np.asarray(rng.integers(-6, 7, shape)).astype(dtype)


def derive(x: Array, y: Array, tolerance: float, values: str) -> Arrays:
    """Scales the steps, so that differences lie closely on either side of the tolerance."""
    if values != "ordinary" or not tolerance:
        return {}
    step = 2 ** int(np.log2(tolerance) // 1 - 2)
    return {"x": (x * step).astype(x.dtype), "y": (y * step).astype(y.dtype)}


OP = Op(
    x=Tensor(["float32", "float64"], values=steps),  # the other documented types have no kernel
    y=Broadcast(options=["same"]),
    tolerance=OneOf(1e-5, 0.6875, 2.0),  # differences can equal the last
    derive=derive,
    picked=[every_pair("not_relative", [1024, 2048], [1024, 1024.002, 2048.004])],
    nightly=[dict(tolerance=0.0), dict(tolerance=2.0, const="all")],
)
