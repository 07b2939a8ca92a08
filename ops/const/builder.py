import tensorflow as tf


def build(x: tf.Tensor, beside: tf.Tensor, listed: int | None = None) -> dict[str, tf.Tensor]:
    """With `listed`, the file holds that many values of x in a list, and not all as raw bytes."""
    if listed is not None and x.op.type == "Const":
        stored = tf.compat.v1.AttrValue()
        stored.tensor.dtype = x.dtype.as_datatype_enum
        stored.tensor.tensor_shape.CopyFrom(x.shape.as_proto())
        for value in tf.make_ndarray(x.op.get_attr("value")).ravel()[:listed]:
            stored.tensor.MergeFrom(tf.make_tensor_proto(value, x.dtype))
        x.op._set_attr("value", stored)
    return {"y": tf.concat([tf.expand_dims(x, 0), tf.expand_dims(beside, 0)], 0)}
