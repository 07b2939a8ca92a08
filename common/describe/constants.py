"""The constants inside a pattern, in the shapes that a matcher may overlook."""

import numpy as np

from common.core.tensors import Array, Shape
from common.describe.fields import require
from common.describe.shapes import broadcast


def spread(x: Shape, way: str) -> Shape:
    """The shape of a constant beside a tensor of shape `x`. The last two make the result larger."""
    require(len(x) >= {"row": 1, "column": 2}.get(way, 0))
    return {
        "scalar": (),
        "single": (1,),
        "row": x[-1:],
        "column": (*x[-2:-1], 1),
        "whole": x,
        "higher": (1,) * (len(x) + 1),
        "doubling": (2,) + (1,) * len(x),
    }[way]


def filled(x: Array, value: float, way: str = "scalar") -> Array:
    """One value throughout, of the type of `x`."""
    return np.full(spread(x.shape, way), value).astype(x.dtype)


def on_grid(x: Array, parts: int) -> Array:
    """The nearest multiples of 1 / `parts`. The largest floats stay as they are."""
    return np.asarray(np.round(x.astype(np.float64) * parts) / parts, x.dtype)


def require_reduced_fits(x: Array, axis: Array, keepdims: bool) -> None:
    """A reduction of `x` must broadcast against it. Without keepdims, that takes equal sizes."""
    if not keepdims:
        broadcast(x.shape, tuple(np.delete(x.shape, axis).tolist()))
