from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts import constant_of, fence, require
from common.repairs.parts.sizes import sizes_of, zeros


def sort_anyway(original: Callable[..., Any]) -> Any:
    """It now sorts, and so takes the first of equal values."""
    return original(sorted=True)


def take_nothing(input: tf.Tensor, k: tf.Tensor, index_type: str = "int32") -> list[tf.Tensor]:
    """Replaced by empty tensors."""
    require(constant_of(k) == 0)
    shape = [*sizes_of(input)[:-1], 0]
    return [fence(zeros(shape, dtype)) for dtype in (input.dtype, tf.as_dtype(index_type))]
