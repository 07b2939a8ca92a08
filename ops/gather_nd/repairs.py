from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts import fence, rank_of, require
from common.repairs.parts.places import moved_by_place
from common.repairs.parts.sizes import is_empty, sizes_of, zeros


def repeat_whole(params: tf.Tensor, indices: tf.Tensor) -> tf.Tensor:
    """Replaced by a copy of the whole tensor for each index."""
    require(rank_of(indices) and indices.shape[-1] == 0)
    shape = [*sizes_of(indices)[:-1], *sizes_of(params)]
    return fence(zeros(shape, params.dtype) if is_empty(params) else tf.broadcast_to(params, shape))


def move_positions(original: Callable[..., Any], params: tf.Tensor) -> tf.Tensor:
    """The op now moves the positions of the strings, which are then gathered."""
    return moved_by_place(params, lambda positions: original(params=positions))
