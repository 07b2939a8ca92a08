import tensorflow as tf


def build(
    indices: tf.Tensor, sizes: tf.Tensor, wanted: tf.Tensor, followed: bool = True
) -> dict[str, tf.Tensor]:
    both = tf.raw_ops.SparseReshape(input_indices=indices, input_shape=sizes, new_shape=wanted)
    places, new_sizes = (tf.expand_dims(x, 0) if followed else x for x in both)
    return {"places": places, "new_sizes": new_sizes}
