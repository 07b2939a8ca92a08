from collections.abc import Callable

import tensorflow as tf

from common.engines.tf_parts import row_shape


def build(x: tf.Tensor, made: str = "rows") -> dict[str, tf.Tensor]:
    raw, sizes = tf.raw_ops, row_shape(x, "static")
    typed = dict(element_shape=sizes, element_dtype=x.dtype)

    def rows() -> tf.Tensor:
        return raw.TensorListFromTensor(tensor=x, element_shape=sizes)

    lists: dict[str, Callable[[], tf.Tensor]] = {
        "rows": rows,
        "reserved": lambda: raw.TensorListReserve(num_elements=tf.size(x), **typed),
        "empty": lambda: raw.EmptyTensorList(max_num_elements=tf.size(x), **typed),
        "pushed": lambda: raw.TensorListPushBack(input_handle=rows(), tensor=tf.gather(x, 0)),
        "resized": lambda: raw.TensorListResize(input_handle=rows(), size=tf.size(x)),
    }
    return {"length": raw.TensorListLength(input_handle=lists[made]())}
