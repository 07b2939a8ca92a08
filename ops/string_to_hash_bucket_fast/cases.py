import math

import numpy as np
from numpy.random import Generator

from common.core.data import Fill
from common.core.tensors import Array, Shape
from common.describe import OneOf, Op, Tensor


def each_length(low: int, high: int) -> Fill:
    """Strings of 0, 1, 2 and more bytes. The hash changes its method at 4, 8, 17, 33 and 65."""

    def fill(rng: Generator, dtype: str, shape: Shape) -> Array:
        lengths = np.arange(math.prod(shape)) % 200
        drawn = [rng.integers(low, high, n, np.uint8).tobytes() for n in lengths]
        return np.array(drawn, "S").reshape(shape)

    return fill


OP = Op(
    text=Tensor(["string"], families={"ascii": each_length(1, 128), "bytes": each_length(1, 256)}),
    num_buckets=OneOf(1000, 1, 1024, 2**31 - 1, 2**40 + 1),
    picked=[dict(shape=(200,), values="ascii"), dict(shape=(), values="ascii")],
    nightly=[dict(shape=(200,), values="bytes"), dict(num_buckets=2**63 - 1)],
    bench=[dict(shape=(1024, 26))],
)
