from typing import Any

import tensorflow as tf


def build(**arguments: Any) -> dict[str, tf.Tensor]:
    return {"crops": tf.raw_ops.CropAndResize(**arguments)}
