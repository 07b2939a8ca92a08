from typing import Any

import tensorflow as tf


def build(image: tf.Tensor, filters: tf.Tensor, **attrs: Any) -> dict[str, tf.Tensor]:
    return {"features": tf.raw_ops.Conv3D(input=image, filter=filters, **attrs)}
