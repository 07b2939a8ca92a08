"""For random ops: their seeds, and what is promised of draws that no seed fixes."""

import math
from typing import Any

import numpy as np

from common.core.tensors import Array
from common.describe.fields import Choice, require

# Each is the attributes `seed` and `seed2`. Only two zeros leave the draws open.
SEEDS = Choice(
    both=(87654321, 42), first=(7, 0), second=(0, 7), negative=(-1, -5), wide=(2**40 + 1, 2**33),
    none=(0, 0),
)  # fmt: skip
SIZES = Choice("like", "int32", "int64")  # the shape of a tensor, or an operand of this type
MANY: dict[str, Any] = dict(shape=(200, 201), seeds="none")  # a pick with enough draws to judge
FALSE_ALARM = 1e-12  # the chance that one test finds fault with fair draws


def seeded_shape(like: Array, values: str, seeds: tuple[int, int], told: str) -> dict[str, Any]:
    """A `derive` for an op that draws a tensor of the shape and type of `like`."""
    require(values == "ordinary")  # they are never read
    sizes = None if told == "like" else np.array(like.shape, told)
    return {"sizes": sizes, "seed": seeds[0], "seed2": seeds[1]}


def fairness(draws: Array) -> Array:
    """Three findings on rows that should each hold independent, uniform draws from [0, 1)."""
    rows = np.atleast_2d(draws).astype(np.float64)
    half = rows.shape[1] // 2
    # The gap between two independent draws, round the circle, is uniform again.
    neighbours = rows[:, : 2 * half : 2] - rows[:, 1 : 2 * half : 2]
    halves = rows[:, :half] - rows[:, half : 2 * half]
    return np.array([
        "in range" if np.all((rows >= 0) & (rows < 1)) else "out of range",
        "as often as they should" if _is_uniform(rows) else "too often or too seldom",
        "independent" if _is_uniform(neighbours % 1) and _is_uniform(halves % 1) else "dependent",
    ])  # fmt: skip


def spread(start: Array, width: Array | float) -> Array:
    """Makes discrete draws uniform: each becomes a random point in its own share of [0, 1)."""
    return np.asarray(start + width * np.random.default_rng(0).uniform(0.001, 0.999, start.shape))


def _is_uniform(rows: Array) -> bool:
    """By the Dvoretzky-Kiefer-Wolfowitz inequality, which holds for any number of draws."""
    if not rows.size:
        return True
    count = rows.shape[1]
    distance = np.abs(np.sort(rows) - (np.arange(count) + 0.5) / count).max()
    return bool(distance <= math.sqrt(math.log(2 / FALSE_ALARM) / (2 * count)))
