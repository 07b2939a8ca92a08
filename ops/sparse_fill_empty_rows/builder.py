import tensorflow as tf


def build(
    entries: tf.Tensor, indices: tf.Tensor, sizes: tf.Tensor, default: tf.Tensor,
    with_map: bool = False,
) -> dict[str, tf.Tensor]:  # fmt: skip
    """Only the gradient reads the last output, which maps old entries to new ones."""
    places, filled, was_empty, moved_to = tf.raw_ops.SparseFillEmptyRows(
        indices=indices, values=entries, dense_shape=sizes, default_value=default
    )
    outputs = {"places": places, "filled": filled, "was_empty": was_empty}
    return outputs | {"moved_to": moved_to} if with_map else outputs
