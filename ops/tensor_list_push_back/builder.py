from typing import Any

import tensorflow as tf

from common.engines.tf_parts import for_each, row_shape


def build(
    x: tf.Tensor, use: str = "empty", element_shape: str = "static", most: int = -1
) -> dict[str, tf.Tensor]:
    """Rows of x are pushed onto an empty list, or onto the list of all its rows."""
    raw, sizes = tf.raw_ops, row_shape(x, element_shape)

    def empty() -> tf.Tensor:
        return raw.EmptyTensorList(
            element_shape=sizes, max_num_elements=most, element_dtype=x.dtype
        )

    def push(items: tf.Tensor, row: Any) -> tf.Tensor:
        return raw.TensorListPushBack(input_handle=items, tensor=tf.gather(x, row))

    def loop(items: tf.Tensor) -> tf.Tensor:
        return for_each(tf.shape(x)[0], lambda row, so_far: push(so_far, row), items)

    uses = {
        "empty": lambda: push(push(empty(), tf.shape(x)[0] - 1), 0),
        "filled": lambda: push(raw.TensorListFromTensor(tensor=x, element_shape=sizes), 0),
        "loop": lambda: loop(empty()),
        "loop_after_one": lambda: loop(push(empty(), tf.shape(x)[0] - 1)),
        "nothing": empty,
    }
    y = raw.TensorListStack(input_handle=uses[use](), element_shape=sizes, element_dtype=x.dtype)
    return {"y": y}
