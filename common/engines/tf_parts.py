"""Parts of graphs that several builders share."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import tensorflow as tf


@contextlib.contextmanager
def first_generation() -> Iterator[None]:
    """Has tf.cond and tf.while_loop build Switch, Merge and frames, as TensorFlow 1 did."""
    was_second = tf.compat.v1.control_flow_v2_enabled()
    tf.compat.v1.disable_control_flow_v2()
    try:
        yield
    finally:
        if was_second:
            tf.compat.v1.enable_control_flow_v2()


def after(earlier: Any, op: Callable[..., Any], **arguments: Any) -> Any:
    """Builds an op that waits for an earlier one, as those that share state must."""
    with tf.control_dependencies([earlier]):
        return op(**arguments)


def for_each(count: Any, step: Callable[[tf.Tensor, Any], Any], start: Any) -> Any:
    """A loop that carries one value through `step(n, value)`, for each n below `count`."""
    _, last = tf.while_loop(lambda n, _: n < count, lambda n, x: (n + 1, step(n, x)), (0, start))
    return last


def traced(function: Callable[..., Any], *specs: Any) -> Any:
    """A function in the graph's library, for an op that takes one as an attribute."""
    concrete = tf.function(function, autograph=False).get_concrete_function(*specs)
    concrete.add_to_graph()
    return concrete


def row_shape(x: tf.Tensor, told: str, dtype: str = "int32") -> Any:
    """The element_shape of a list of x's rows: `static`, `open`, `unknown` or `computed`.

    A size of -1 is unknown, and a bare -1 leaves the rank unknown too.
    """
    if told == "computed":
        return tf.shape(x, dtype)[1:]
    if told == "unknown" or x.shape.rank is None:
        return tf.constant(-1, dtype)
    return tf.constant([-1 if n is None or told == "open" else n for n in x.shape[1:]], dtype)
