import tensorflow as tf


def build(
    entries: tf.Tensor, indices: tf.Tensor, sizes: tf.Tensor, default: tf.Tensor,
    validate_indices: bool = True,
) -> dict[str, tf.Tensor]:  # fmt: skip
    dense = tf.raw_ops.SparseToDense(
        sparse_indices=indices,
        output_shape=sizes,
        sparse_values=entries,
        default_value=default,
        validate_indices=validate_indices,
    )
    return {"dense": dense}
