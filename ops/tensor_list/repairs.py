from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

from common.repairs.parts import constant_of, fence, require
from common.repairs.parts.loops import with_fenced_results
from common.repairs.parts.sizes import zeros


def start_from_zeros(
    op: str,
    element_shape: tf.Tensor | None = None,
    num_elements: tf.Tensor | None = None,
    element_dtype: str = "",
) -> tf.Tensor:
    """The list is now made from a tensor of zeros."""
    require(op == "TensorListReserve")
    sizes = constant_of(element_shape)
    require(sizes.ndim == 1 and (sizes >= 0).all())
    rows = fence(zeros([num_elements, *sizes.tolist()], tf.as_dtype(element_dtype)))
    return tf.raw_ops.TensorListFromTensor(tensor=rows, element_shape=element_shape)


def resize_first(
    original: Callable[..., Any],
    input_handle: tf.Tensor | None = None,
    index: tf.Tensor | None = None,
    resize_if_index_out_of_bounds: bool = False,
) -> Any:
    """The list is now resized first, if the index lies past its end."""
    require(resize_if_index_out_of_bounds and index is not None)
    length = tf.maximum(tf.raw_ops.TensorListLength(input_handle=input_handle), tf.add(index, 1))
    longer = tf.raw_ops.TensorListResize(input_handle=input_handle, size=length)
    return original(input_handle=longer, resize_if_index_out_of_bounds=False)


def keep_whole_list(
    original: Callable[..., Any],
    input: Sequence[tf.Tensor] = (),
    body: Any = None,
    output_shapes: Sequence[Any] = (),
) -> Any:
    """The loop's counter is now fenced, so that the loop carries the whole list. This holds
    for a loop that makes at least one trip."""
    require(body is not None)
    return original(body=with_fenced_results(body, input, output_shapes))
