"""The shapes of inner results, for a pattern's `derive`."""

from collections.abc import Sequence

import numpy as np

from common.core.tensors import Arrays, Shape
from common.describe.fields import InvalidChoicesError, require


def broadcast(*shapes: Shape) -> Shape:
    """The shape that they stretch to. Rules out those that do not fit together."""
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        raise InvalidChoicesError("these shapes do not broadcast") from None


def reduced(shape: Shape, axes: Sequence[int], keepdims: bool) -> Shape:
    """What a reduction leaves. Rules out axes that the shape lacks, and any that come twice."""
    require(all(-len(shape) <= axis < len(shape) for axis in axes))
    gone = {axis % len(shape) for axis in axes}
    require(len(gone) == len(axes))
    sizes = (1 if axis in gone else size for axis, size in enumerate(shape))
    return tuple(size for axis, size in enumerate(sizes) if keepdims or axis not in gone)


def transposed(shape: Shape, perm: Shape, sides: str) -> tuple[Shape, Arrays]:
    """The shape that an op between Transposes sees, and their orders `first` and `last`.

    `sides` is `before`, `after`, `both`, where the second undoes the first, or `twice`.
    """
    require(len(perm) == len(shape))
    order = np.array(perm, np.int32)
    orders = {
        "before": {"first": order},
        "after": {"last": order},
        "both": {"first": order, "last": np.argsort(order).astype(np.int32)},
        "twice": {"first": order, "last": order},
    }[sides]
    return tuple(shape[axis] for axis in perm) if "first" in orders else shape, orders
