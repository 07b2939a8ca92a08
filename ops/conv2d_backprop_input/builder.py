from typing import Any

import tensorflow as tf


def build(
    features: tf.Tensor, filters: tf.Tensor, sizes: tf.Tensor, **attrs: Any
) -> dict[str, tf.Tensor]:
    if sizes.shape == (3,):  # as in Keras, the batch comes from the features
        sizes = tf.concat([tf.shape(features)[:1], sizes], 0)
    image = tf.raw_ops.Conv2DBackpropInput(
        input_sizes=sizes, filter=filters, out_backprop=features, **attrs
    )
    return {"image": image}
