from typing import Any

import tensorflow as tf


def build(
    rows: Any,
    columns: Any = None,
    batch: Any = None,
    offset: tf.Tensor | None = None,
    dtype: str = "float32",
    via_matrix_diag: bool = False,
) -> dict[str, tf.Tensor]:
    """A size is a Python value when it is an attribute, and a tensor when it is an operand."""
    if via_matrix_diag:  # the same square matrix, from the one op that the new frontend knows
        eye = tf.raw_ops.MatrixDiag(diagonal=tf.ones([*(batch or []), rows], dtype))
    else:
        eye = tf.eye(rows, columns, batch, dtype)
    if offset is None:
        return {"matrix": eye}
    return {"matrix": tf.not_equal(eye, offset) if dtype == "bool" else tf.add(eye, offset)}
