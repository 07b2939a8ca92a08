from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts import fence, rank_of, require
from common.repairs.parts.places import moved_by_place


def copy_scalar(input: tf.Tensor) -> tf.Tensor:
    """Replaced by a copy of the scalar."""
    require(rank_of(input) == 0)
    return fence(input)


def move_positions(original: Callable[..., Any], input: tf.Tensor) -> tf.Tensor:
    """The op now moves the positions of the strings, which are then gathered."""
    return moved_by_place(input, lambda positions: original(input=positions))
