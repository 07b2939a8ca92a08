import numpy as np
from numpy.random import Generator

from common.core.case import Case
from common.core.data import INDEX_TYPES
from common.core.tensors import Array, Shape
from common.describe import OneOf, Op, Tensor
from common.describe.unary import around


def quarters(rng: Generator, dtype: str, shape: Shape) -> Array:
    """On the boundaries, between them and beyond both ends."""
    return np.asarray(rng.integers(-16, 17, shape) / 4).astype(dtype)


OP = Op(
    x=Tensor(("float32", "float64", *INDEX_TYPES), values=quarters),
    boundaries=OneOf(
        uneven=[-2.5, -1.0, 0.0, 0.5, 3.0],
        one=[1.0],
        repeated=[-1.0, 0.0, 0.0, 0.0, 2.0, 2.0],
        many=[step / 8 for step in range(-33, 34)],
        open_ended=[-1e30, 0.0, 1e30],
    ),
    picked=[
        Case("next_to_boundaries", {"x": around(0.5, 3)}, {"boundaries": [-3.0, 0.5, 3.0]}),
        Case("tenths", {"x": around(0.1, 0.3)}, {"boundaries": [0.1, 0.3]}),
    ],
    nightly=[
        Case("no_boundaries", {"x": around(1)}, {"boundaries": []}),
        Case(
            "past_2p24",
            {"x": np.int32(2**24) + np.arange(8, dtype="int32")},
            {"boundaries": [2.0**24 + 4]},
        ),
        Case("denormal", {"x": np.array([-1e-40, 1e-40], "float32")}, {"boundaries": [0.0]}),
        dict(dtype="int64", boundaries="many"),
    ],
    bench=[dict(shape=(4096, 13), boundaries="many")],
)
