from typing import Any

import tensorflow as tf


def build(image: tf.Tensor, **attrs: Any) -> dict[str, tf.Tensor]:
    pooled, places = tf.raw_ops.MaxPoolWithArgmax(input=image, **attrs)
    return {"pooled": pooled, "places": places}
