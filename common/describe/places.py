"""Indices for GatherNd, scatters and sparse tensors: each row is a place on the leading axes."""

import math

import numpy as np
from numpy.random import Generator

from common.core.data import indices
from common.core.tensors import Array, Shape
from common.describe.fields import require


def leading(shape: Shape, depth: int | str) -> Shape:
    """The sizes of the first `depth` axes, or of `all` of them."""
    count = len(shape) if depth == "all" else int(depth)
    require(count <= len(shape))
    return shape[:count]


def places(
    rng: Generator, grid: Shape, batch: Shape, dtype: str, repeats: bool = True, policy: str = ""
) -> Array:
    """A batch of places in the grid, its last and its first among them.

    Under the bad_indices_policy IGNORE, one place is -1, which TensorFlow holds to be outside.
    """
    size, count = math.prod(grid), math.prod(batch)
    if repeats:
        flat = indices(rng, size, (count,))
    else:
        require(count <= size)
        order = np.r_[size - 1, 0, 1 + rng.permutation(max(size - 2, 0))]
        flat = rng.permutation(order[:count])
    rows = np.zeros((count, len(grid)), dtype)
    if rows.size:
        rows[:] = np.transpose(np.unravel_index(flat, grid))
        if policy == "IGNORE":
            rows[-1, 0] = -1
    return rows.reshape(*batch, len(grid))


def in_order(rows: Array) -> Array:
    """A list of places in row-major order, as a sparse tensor usually has them."""
    return np.asarray(rows[np.lexsort(rows.T[::-1])])
