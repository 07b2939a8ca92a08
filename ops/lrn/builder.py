from typing import Any

import tensorflow as tf


def build(x: tf.Tensor, **attrs: Any) -> dict[str, tf.Tensor]:
    return {"y": tf.raw_ops.LRN(input=x, **attrs)}
