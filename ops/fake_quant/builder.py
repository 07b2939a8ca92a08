from typing import Any

import tensorflow as tf


def build(
    x: tf.Tensor, op: str = "FakeQuantWithMinMaxVars", followed: bool = False, **rest: Any
) -> dict[str, tf.Tensor]:
    """`min` and `max` are attributes of FakeQuantWithMinMaxArgs, and operands of the others."""
    y = getattr(tf.raw_ops, op)(inputs=x, **rest)
    return {"y": -y if followed else y}
