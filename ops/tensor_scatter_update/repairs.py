import math
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts import rank_of, require
from common.repairs.parts.places import flat_rows, last_writers
from common.repairs.parts.sizes import is_empty, sizes_of


def repeat_last_update(
    original: Callable[..., Any],
    tensor: tf.Tensor,
    indices: tf.Tensor,
    updates: tf.Tensor,
    bad_indices_policy: str = "",
) -> Any:
    """All the updates of one place are now copies of the last, so their order does not matter."""
    require(bad_indices_policy != "IGNORE" and not is_empty(updates) and rank_of(indices) > 1)
    depth = indices.shape[-1]
    require(depth)
    grid, places = sizes_of(tensor)[:depth], tf.cast(indices[..., 0], tf.int32)
    for axis in range(1, depth):
        places = places * grid[axis] + tf.cast(indices[..., axis], tf.int32)
    rows, flat = flat_rows(updates, places)
    return original(updates=tf.gather(rows, tf.gather(last_writers(flat, math.prod(grid)), places)))
