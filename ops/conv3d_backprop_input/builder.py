from typing import Any

import tensorflow as tf


def build(
    features: tf.Tensor, filters: tf.Tensor, sizes: tf.Tensor, **attrs: Any
) -> dict[str, tf.Tensor]:
    image = tf.raw_ops.Conv3DBackpropInputV2(
        input_sizes=sizes, filter=filters, out_backprop=features, **attrs
    )
    return {"image": image}
