from typing import Any

import tensorflow as tf


def build(**given: Any) -> dict[str, tf.Tensor]:
    return {"resized": tf.raw_ops.ScaleAndTranslate(**given)}
