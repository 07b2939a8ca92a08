from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.engines.tf_parts import after, first_generation, for_each


@first_generation()
def build(
    x: tf.Tensor, order: tf.Tensor, fill: str = "scatter", use: str = "gather",
    shaped: bool = True, dynamic_size: bool = False,
) -> dict[str, tf.Tensor]:  # fmt: skip
    """The rows of x go to the places in `order`. An array of dynamic size starts with one."""
    raw, count = tf.raw_ops, tf.size(order)
    handle, flow = raw.TensorArrayV3(
        size=1 if dynamic_size else count + 1 if fill == "gap" else count,
        dtype=x.dtype,
        element_shape=x.shape[1:] if shaped else None,
        dynamic_size=dynamic_size,
        clear_after_read=False,
    )

    def put(places: tf.Tensor, rows: tf.Tensor, flow: tf.Tensor) -> tf.Tensor:
        return raw.TensorArrayScatterV3(handle=handle, indices=places, value=rows, flow_in=flow)

    def scatter(start: int = 0, flow: tf.Tensor = flow) -> tf.Tensor:
        return put(order[start:], x[start:], flow) if start else put(order, x, flow)

    def write(row: Any, flow: tf.Tensor, part: slice | None = None) -> tf.Tensor:
        value = tf.gather(x, row) if part is None else tf.gather(x, row)[part]
        place = tf.gather(order, row)
        return raw.TensorArrayWriteV3(handle=handle, index=place, value=value, flow_in=flow)

    fills: dict[str, Callable[[], tf.Tensor]] = {
        "scatter": scatter,
        "gap": scatter,  # the last place is never written, and reads as zeros
        "write": lambda: write(0, scatter(1)),
        "ragged": lambda: write(0, scatter(1), slice(1)),
        "write_first": lambda: scatter(1, write(0, flow)),
        "short_first": lambda: scatter(1, put(order[:1], x[:1, :1], flow)),
        "nothing": lambda: flow,
        "loop": lambda: for_each(count, write, flow),
    }
    array = dict(handle=handle, flow_in=fills[fill]())
    typed = array | dict(dtype=x.dtype)
    uses = {
        "gather": lambda: raw.TensorArrayGatherV3(
            indices=tf.range(raw.TensorArraySizeV3(**array)), **typed
        ),
        "pick": lambda: raw.TensorArrayGatherV3(
            indices=tf.stack([count - 1, 0, count - 1]), **typed
        ),
        "read": lambda: raw.TensorArrayReadV3(index=count - 1, **typed),
        "concat": lambda: raw.TensorArrayConcatV3(**typed).value,
        "lengths": lambda: raw.TensorArrayConcatV3(**typed).lengths,
        "size": lambda: raw.TensorArraySizeV3(**array),
    }
    y = uses[use]()
    closed = after(y, raw.TensorArrayCloseV3, handle=handle)
    return {"y": after(closed, tf.expand_dims, input=y, axis=0)}
