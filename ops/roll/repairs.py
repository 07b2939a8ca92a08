from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts import fence, require
from common.repairs.parts.places import moved_by_place
from common.repairs.parts.sizes import is_empty


def move_positions(original: Callable[..., Any], input: tf.Tensor) -> tf.Tensor:
    """The op now moves the positions of the strings, which are then gathered."""
    return moved_by_place(input, lambda positions: original(input=positions))


def copy_unrolled(input: tf.Tensor, axis: tf.Tensor) -> tf.Tensor:
    """Replaced by a copy."""
    require(is_empty(axis))
    return fence(input)
