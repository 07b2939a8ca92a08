from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts import require
from common.repairs.parts.diagonals import matrix_of, with_diagonals
from common.repairs.parts.sizes import blank, is_empty


def chosen_by_place(
    op: str, diagonal: tf.Tensor, k: tf.Tensor, align: str, original: Callable[..., Any],
    input: Any = None,
    num_rows: Any = None, num_cols: Any = None, padding_value: Any = None,
) -> tf.Tensor:  # fmt: skip
    """Replaced by a choice, at each place of the matrix, between the diagonals and the rest."""
    if is_empty(diagonal):
        return blank(original())
    if op == "MatrixSetDiagV3":
        return with_diagonals(input, diagonal, k, align)
    return matrix_of(diagonal, k, num_rows, num_cols, padding_value, align)


def without_empty_parts(values: list[tf.Tensor], original: Callable[..., Any]) -> tf.Tensor:
    """The empty parts are left out of the concatenation."""
    kept = [part for part in values if part.shape.num_elements() != 0]
    require(0 < len(kept) < len(values))
    return original(values=kept) if len(kept) > 1 else tf.identity(kept[0])
