import tensorflow as tf


def build(
    logits: tf.Tensor, lengths: tf.Tensor, merge: bool, blank: int = -1, dense: bool = False
) -> dict[str, tf.Tensor]:
    indices, values, shape, log_probability = tf.raw_ops.CTCGreedyDecoder(
        inputs=logits, sequence_length=lengths, merge_repeated=merge, blank_index=blank
    )
    if not dense:
        return dict(indices=indices, values=values, shape=shape, log_probability=log_probability)
    # What Keras builds, and the only form that the legacy frontend takes.
    labels = tf.raw_ops.SparseToDense(
        sparse_indices=indices, output_shape=shape, sparse_values=tf.cast(values, tf.int32),
        default_value=-1,
    )  # fmt: skip
    # That frontend gives every row a place for each step. This output checks what it puts there.
    steps, batch = tf.shape(logits)[0], tf.shape(logits)[1]
    every_step = tf.concat([labels, tf.fill([batch, steps], -1)], axis=1)[:, :steps]
    return {"labels": labels, "every_step": every_step}
