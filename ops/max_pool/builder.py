from typing import Any

import tensorflow as tf


def build(image: tf.Tensor, op: str = "MaxPool", **attrs: Any) -> dict[str, tf.Tensor]:
    return {"pooled": getattr(tf.raw_ops, op)(input=image, **attrs)}
