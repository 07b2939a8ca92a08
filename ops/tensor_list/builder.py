from typing import Any

import tensorflow as tf

from common.engines.tf_parts import row_shape


def build(
    x: tf.Tensor, item: tf.Tensor | None = None, index: tf.Tensor | None = None, use: str = "set",
    walk: str = "keras", element_shape: str = "static", shape_type: str = "int32",
    counted: bool = False,
) -> dict[str, tf.Tensor]:  # fmt: skip
    """The list holds the rows of x, or is reserved with as many."""
    raw = tf.raw_ops

    # These are functions, because OpenVINO takes a node that nothing uses for one more output.
    def sizes(dtype: str = "int32") -> tf.Tensor:
        return row_shape(x, element_shape, dtype)

    def length() -> tf.Tensor:
        return tf.shape(x)[0]

    def rows() -> tf.Tensor:
        return raw.TensorListFromTensor(tensor=x, element_shape=sizes(shape_type))

    def reserve(count: Any) -> tf.Tensor:
        return raw.TensorListReserve(
            element_shape=sizes(shape_type), num_elements=count, element_dtype=x.dtype
        )

    def get(items: tf.Tensor, place: Any) -> tf.Tensor:
        return raw.TensorListGetItem(
            input_handle=items, index=place, element_shape=sizes(), element_dtype=x.dtype
        )

    def put(items: tf.Tensor, place: Any, new: Any) -> tf.Tensor:
        return raw.TensorListSetItem(
            input_handle=items, index=place, item=new, resize_if_index_out_of_bounds=use == "grow"
        )

    def stack(items: tf.Tensor) -> tf.Tensor:
        count = (x.shape[0] or -1) if counted and x.shape.rank else -1
        return raw.TensorListStack(
            input_handle=items, element_shape=sizes(), element_dtype=x.dtype, num_elements=count
        )

    def recur() -> tf.Tensor:
        """As an RNN of Keras runs, with a running maximum for its cell."""
        inputs = rows()
        steps: Any = index if walk == "part" else length()

        def step(time: tf.Tensor, outputs: tf.Tensor, state: tf.Tensor) -> tuple[Any, ...]:
            read = steps - 1 - time if walk == "read_backwards" else time
            write = steps - 1 - time if walk == "write_backwards" else time
            state = tf.maximum(state, get(inputs, read))
            state.set_shape(x.shape[1:])
            return (
                time + 1,
                put(outputs, 0 if walk in ("last", "one_place") else write, state),
                state,
            )

        start = (0, reserve(1 if walk == "last" else length()), item)
        most = steps if walk in ("keras", "last") else None
        shapes = (tf.TensorShape([]), tf.TensorShape([]), x.shape[1:])
        ends = tf.while_loop(lambda t, *_: t < steps, step, start, shapes, maximum_iterations=most)
        return stack(ends[1])

    uses = {
        "set": lambda: stack(put(rows(), index, item)),
        "grow": lambda: stack(put(rows(), length() + index, item)),
        "get": lambda: get(rows(), index),
        "stack": lambda: stack(rows()),
        "reserve": lambda: stack(put(reserve(length()), index, item)),  # the other rows are zeros
        "overwrite": lambda: get(put(put(reserve(length()), index, x[0]), index, item), index),
        "blank": lambda: stack(reserve(length())),
        "get_blank": lambda: get(reserve(length()), index),
        "loop": recur,
    }
    return {"y": uses[use]()}
