"""Shapes and data that let a wrong rewrite through: equal sizes, and constants that are special."""

import math
import random
from collections.abc import Sequence

import numpy as np

from common.core.tensors import Array, Shape

DTYPES = ("float32", "int32", "bool", "int64")  # the others' own limits would drown the finds
SPECIAL = (0, 1, 1, -1, -1, 0.5, 0.5, 2, 2, 3, 6, -0.5, 1 / 6, 1.5, -2, 0.25)
EPSILON = 2.0**-7
NEARLY = 2.0**-11  # how far off a constant is that a careless match takes for a special one
# The constants that rewrites look for beside an op.
TELLING = {
    "AddV2": (0, 1, 1, 3, EPSILON),
    "Mul": (1, -1, -1, 0.5, 1 / 6, 2),
    "RealDiv": (1, 2, 6),
    "Pow": (2, 2, 2, 0.5, -0.5, -1, 1),
    "Maximum": (0, EPSILON),
    "Minimum": (0, 6),
}
LARGEST_INPUT = 400  # elements


def input_shape(rng: random.Random, ranks: Sequence[int]) -> Shape:
    rank = rng.choices(ranks, [{1: 1, 2: 3, 3: 4, 4: 5}.get(rank, 0.5) for rank in ranks])[0]
    equal = rng.random() < 0.6
    side = rng.choice([2, 3, 3, 4])
    sizes = [side if equal else rng.choice([1, 2, 3, 4, 5, 6, 8]) for _ in range(rank)]
    if rank and rng.random() < 0.35:
        sizes[rng.choice([0, rng.randrange(rank)])] = 1
    while math.prod(sizes) > LARGEST_INPUT:
        sizes[next(axis for axis, size in enumerate(sizes) if size > 1)] = 1
    return tuple(sizes)


def partner_shape(rng: random.Random, shape: Shape, odd: bool = False) -> Shape:
    """One that broadcasts against `shape`. An `odd` one is no scalar, and often adds an axis."""
    ones = (1,) * len(shape)
    axis = rng.randrange(len(shape) or 1)
    one_axis = (*shape[axis : axis + 1], *ones[axis + 1 :])
    weights = [
        ((), 0 if odd else 8),
        ((1,), 1),
        (ones, 1),
        ((1, *ones), 8 if odd else 1.5),
        (shape[-1:], 5),
        (one_axis, 2),
        (ones[:axis] + one_axis, 2),
        ((*ones[1:], *shape[-1:]), 1),
        ((*ones, *shape[-1:]), 0.5),
        ((rng.choice([2, *shape]), *ones), 1),
        (tuple(3 if size == 1 else 1 for size in shape), 1),
        (shape[axis:], 1),
        (shape, 1),
    ]
    return rng.choices([option for option, _ in weights], [weight for _, weight in weights])[0]


def ordinary(rng: random.Random, dtype: str, shape: Shape, positive: bool = False) -> Array:
    """Floats are short to print, exact in f16, and never whole or a half."""
    numbers = np.random.default_rng(rng.getrandbits(63))
    signs = 1 if positive else numbers.choice([-1, 1], shape)
    if dtype == "bool":
        return np.asarray(numbers.random(shape) < 0.5)
    if dtype != "float32":
        return np.asarray(numbers.integers(1, 10, shape) * signs, dtype)
    return np.asarray((2 * numbers.integers(2, 96, shape) + 1) / 64 * signs, dtype)


def constant(rng: random.Random, dtype: str, shape: Shape, op: str = "") -> Array:
    """With an `op`, its special values are those that tell beside that op."""
    single = 1 if op else 0.7
    if rng.random() < (single if math.prod(shape) == 1 else 0.2):
        value = rng.choice(TELLING.get(op, SPECIAL))
        near = dtype == "float32" and rng.random() < 0.05
        return np.full(shape, value * (1 + NEARLY * near)).astype(dtype)
    return ordinary(rng, dtype, shape, positive=rng.random() < 0.3)
