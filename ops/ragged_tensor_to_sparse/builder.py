import tensorflow as tf


def build(
    entries: tf.Tensor, splits: tf.Tensor, outer_splits: tf.Tensor | None = None,
    followed: bool = True,
) -> dict[str, tf.Tensor]:  # fmt: skip
    nested = [splits] if outer_splits is None else [outer_splits, splits]
    places, flat, sizes = tf.raw_ops.RaggedTensorToSparse(
        rt_nested_splits=nested, rt_dense_values=entries
    )
    return {"places": places, "flat": tf.expand_dims(flat, 0) if followed else flat, "sizes": sizes}
