from typing import Any

import tensorflow as tf

_NAMES = {"matrix": "input", "rows": "num_rows", "columns": "num_cols", "padding": "padding_value"}


def build(op: str = "MatrixDiagPartV3", **given: Any) -> dict[str, tf.Tensor]:
    """Each op takes other operands: see `derive` in cases.py."""
    return {"y": getattr(tf.raw_ops, op)(**{_NAMES.get(n, n): x for n, x in given.items()})}
