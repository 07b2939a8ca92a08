import numpy as np
from numpy.random import Generator

from common.core.case import Case
from common.core.data import SIGNED
from common.core.tensors import Array, Shape
from common.describe import Op, Tensor

TYPES = ("float32", "float64", *SIGNED, "uint8", "bool", "string")  # those with a scalar's truth


def zeros(_: Generator, dtype: str, shape: Shape) -> Array:
    return np.full(shape, b"") if dtype == "string" else np.zeros(shape, dtype)


def scalar(name: str, value: float) -> Case:
    return Case(name, {"x": np.array(value, "float32")})


# A scalar is true unless it is zero. Any other tensor is true unless it is empty.
OP = Op(
    x=Tensor(TYPES, shapes=[(), (1,), (3, 4, 5), (0,), (2, 0, 3)], families={"zeros": zeros}),
    picked=[
        scalar("minus_a_half", -0.5),
        scalar("negative_zero", -0.0),
        *(dict(values="zeros", shape=shape) for shape in [(1,), (4, 5)]),
        dict(shape=(5, 67)),
    ],
    nightly=[
        scalar("tiny", 1e-30),
        *(dict(values="zeros", dtype=t) for t in ("int32", "bool", "string")),
    ],
    bench=[dict(shape=(384, 3072))],
)
