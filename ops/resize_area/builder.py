from typing import Any

import tensorflow as tf


def build(images: tf.Tensor, size: tf.Tensor, **attrs: Any) -> dict[str, tf.Tensor]:
    return {"resized": tf.raw_ops.ResizeArea(images=images, size=size, **attrs)}
