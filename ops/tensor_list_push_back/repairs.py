import tensorflow as tf

from common.repairs.parts import constant_of, fence, require
from common.repairs.parts.sizes import zeros


def start_from_no_rows(
    op: str, element_shape: tf.Tensor | None = None, element_dtype: str = ""
) -> tf.Tensor:
    """The list is now made from a tensor of no rows."""
    require(op == "EmptyTensorList")
    sizes = constant_of(element_shape)
    require(sizes.ndim == 1 and (sizes >= 0).all())
    rows = fence(zeros([0, *sizes.tolist()], tf.as_dtype(element_dtype)))
    return tf.raw_ops.TensorListFromTensor(tensor=rows, element_shape=element_shape)
