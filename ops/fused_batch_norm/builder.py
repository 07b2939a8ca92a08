from collections.abc import Sequence
from typing import Any

import tensorflow as tf


def build(
    op: str = "FusedBatchNormV3", wanted: Sequence[str] = ("y",), **arguments: Any
) -> dict[str, tf.Tensor]:
    outputs = getattr(tf.raw_ops, op)(**arguments)
    return {name: getattr(outputs, name) for name in wanted}
