from typing import Any

import tensorflow as tf


def build(logits: tf.Tensor, num_samples: tf.Tensor, **attrs: Any) -> dict[str, tf.Tensor]:
    return {"classes": tf.raw_ops.Multinomial(logits=logits, num_samples=num_samples, **attrs)}
