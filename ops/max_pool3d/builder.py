from typing import Any

import tensorflow as tf


def build(image: tf.Tensor, **attrs: Any) -> dict[str, tf.Tensor]:
    return {"pooled": tf.raw_ops.MaxPool3D(input=image, **attrs)}
