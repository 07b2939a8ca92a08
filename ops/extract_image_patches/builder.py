from typing import Any

import tensorflow as tf


def build(image: tf.Tensor, **attrs: Any) -> dict[str, tf.Tensor]:
    return {"patches": tf.raw_ops.ExtractImagePatches(images=image, **attrs)}
