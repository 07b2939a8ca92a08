from typing import Any

import tensorflow as tf


def build(x: tf.Tensor, **attrs: Any) -> dict[str, tf.Tensor]:
    return {"text": tf.raw_ops.AsString(input=x, **attrs)}
