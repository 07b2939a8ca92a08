"""How much an op pads or crops at each end of each axis."""

import numpy as np

from common.core.tensors import Array
from common.describe.fields import require

# Each pattern repeats over the axes. The ends differ, so that a mix-up of them shows.
PATTERNS = {
    "uneven": [(1, 2), (3, 0), (2, 1), (0, 1)],
    "even": [(1, 1)],
    "before": [(2, 0), (1, 0)],
    "after": [(0, 1), (0, 2)],
    "inner": [(0, 0), (1, 2), (2, 1), (0, 0)],  # the height and width of an image
    "wide": [(5, 7), (6, 4)],  # more than a block, or than a short axis
    "none": [(0, 0)],
}
MARGINS = tuple(PATTERNS)


def require_sized_block(const: object, shapes: str) -> None:
    """TensorFlow builds no graph around a fed block_shape whose length is left open."""
    require(shapes in ("static", "resized") or const not in ("none", "first"))


def margins(pattern: str, axes: int, dtype: str = "int32") -> Array:
    """One row for each axis: what goes before it, and what goes after."""
    return np.resize(np.array(PATTERNS[pattern], dtype), (axes, 2))
