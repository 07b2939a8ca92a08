import math
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts.diagonals import diagonals_of, matrix_of
from common.repairs.parts.sizes import blank, is_empty, sizes_of


def as_one_matrix(
    op: str, original: Callable[..., Any], diagonal: Any = None, input: Any = None
) -> tf.Tensor:
    """Replaced by a gather of the elements. With open sizes, the square may have up to 2^24."""
    if is_empty(input if diagonal is None else diagonal):
        return blank(original())
    if op == "Diag":
        zero, least = tf.zeros([], diagonal.dtype), tf.constant(-1)
        matrix = matrix_of(tf.reshape(diagonal, [-1]), 0, least, least, zero, "LEFT_LEFT")
        return tf.reshape(matrix, sizes_of(diagonal) * 2)
    sizes = sizes_of(input)
    half = sizes[: len(sizes) // 2]
    matrix = tf.reshape(input, [math.prod(half)] * 2)
    return tf.reshape(diagonals_of(matrix, 0, None, "LEFT_LEFT"), half)
