from typing import Any

import tensorflow as tf


def build(op: str = "NonMaxSuppressionV5", **given: Any) -> dict[str, tf.Tensor]:
    """Each version takes more than the last: see `derive` in cases.py."""
    results = getattr(tf.raw_ops, op)(**given)
    if op.endswith("V5"):
        return dict(zip(("selected", "selected_scores", "count"), results, strict=True))
    if op.endswith("V4"):
        return dict(zip(("selected", "count"), results, strict=True))
    return {"selected": results}
