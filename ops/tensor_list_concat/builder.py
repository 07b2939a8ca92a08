import tensorflow as tf

from common.engines.tf_parts import row_shape


def build(
    x: tf.Tensor, element_shape: str = "static", use: str = "rows", result: str = "tensor"
) -> dict[str, tf.Tensor]:
    raw, sizes = tf.raw_ops, row_shape(x, element_shape)
    items = raw.TensorListFromTensor(tensor=x, element_shape=sizes)
    if use == "ragged":  # elements may differ in their first size
        items = raw.TensorListPushBack(input_handle=items, tensor=x[0, :1])
    if use in ("blank", "leading_dims"):  # an element that was never set counts as zeros
        items = raw.TensorListResize(input_handle=items, size=tf.shape(x)[0] + 1)
    leading = [x.shape[1]] * x.shape[0] + [2] if use == "leading_dims" else []
    joined = raw.TensorListConcatV2(
        input_handle=items,
        element_shape=sizes,
        leading_dims=tf.constant(leading, tf.int64),
        element_dtype=x.dtype,
    )
    return {result: getattr(joined, result)}
