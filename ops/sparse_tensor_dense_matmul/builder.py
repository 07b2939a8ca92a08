from typing import Any

import tensorflow as tf


def build(
    dense: tf.Tensor, entries: tf.Tensor, indices: tf.Tensor, sizes: tf.Tensor, **attrs: Any
) -> dict[str, tf.Tensor]:
    product = tf.raw_ops.SparseTensorDenseMatMul(
        a_indices=indices, a_values=entries, a_shape=sizes, b=dense, **attrs
    )
    return {"product": product}
