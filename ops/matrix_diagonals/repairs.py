from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts.diagonals import diagonals_of, matrix_of, with_diagonals
from common.repairs.parts.sizes import blank, is_empty


def moved_by_place(
    op: str, original: Callable[..., Any],
    input: Any = None, diagonal: Any = None, k: Any = 0, num_rows: Any = None,
    num_cols: Any = None, padding_value: Any = None, align: str = "LEFT_LEFT",
) -> tf.Tensor:  # fmt: skip
    """Replaced by a gather of the elements. With open sizes, a matrix may have up to 2^24."""
    if is_empty(input if diagonal is None else diagonal):
        return blank(original())
    if "Part" in op:
        return diagonals_of(input, k, padding_value, align)
    if "Set" in op:
        return with_diagonals(input, diagonal, k, align)
    return matrix_of(diagonal, k, num_rows, num_cols, padding_value, align)
