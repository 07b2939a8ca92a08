import tensorflow as tf

from common.engines.tf_parts import row_shape


def build(x: tf.Tensor, size: tf.Tensor, element_shape: str = "static") -> dict[str, tf.Tensor]:
    raw, sizes = tf.raw_ops, row_shape(x, element_shape)
    rows = raw.TensorListFromTensor(tensor=x, element_shape=sizes)
    resized = raw.TensorListResize(input_handle=rows, size=size)
    y = raw.TensorListStack(input_handle=resized, element_shape=sizes, element_dtype=x.dtype)
    return {"y": y}
