from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts import fence, rank_of
from common.repairs.parts.sizes import choose, listed


def count_axes_from_start(original: Callable[..., Any], x: tf.Tensor, perm: tf.Tensor) -> Any:
    """The order is now of int32, and counts the axes from the start."""
    rank = rank_of(x)
    if rank == 0:
        return fence(x)
    order = listed(tf.reshape(perm, [rank]))
    return original(perm=tf.stack([choose(axis < 0, axis + rank, axis) for axis in order]))
