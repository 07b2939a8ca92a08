from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts import can_be_fenced, fence, rank_of, require


def test_condition(original: Callable[..., Any], cond: tf.Tensor) -> Any:
    """The condition is now a bool that is worked out as TensorFlow does, and is never folded."""
    if rank_of(cond):
        holds = tf.size(cond) > 0
    else:
        require(can_be_fenced(cond))
        holds = cond if cond.dtype.is_bool else ~tf.equal(tf.cast(cond, tf.float32), 0)
    return original(cond=fence(holds))
