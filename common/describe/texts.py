"""For string ops, whose data must hold what the op acts on."""

import math

import numpy as np
from numpy.random import Generator

from common.core.data import Fill
from common.core.tensors import Array, Shape, as_tensor


def each_of(*texts: str) -> Fill:
    """Shuffled texts, of which none repeats before all have come up."""

    def fill(rng: Generator, dtype: str, shape: Shape) -> Array:
        if dtype != "string":
            raise TypeError(f"texts cannot be {dtype}")
        return np.resize(rng.permutation(as_tensor(texts)), math.prod(shape)).reshape(shape)

    return fill
