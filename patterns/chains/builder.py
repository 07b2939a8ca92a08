import inspect
from typing import Any

import tensorflow as tf


def build(x: tf.Tensor, steps: list[dict[str, Any]]) -> dict[str, tf.Tensor]:
    """A step is an `op` with its constants and attributes. The first operand that it leaves out
    is the result so far, and one given as "x" is the input.
    `port` picks one of several outputs."""
    y = x
    for step in steps:
        given = {name: x if value == "x" else value for name, value in step.items()}
        op, port = getattr(tf.raw_ops, given.pop("op")), given.pop("port", None)
        free = next(name for name in inspect.signature(op).parameters if name not in given)
        y = op(**{free: y}, **given)
        y = y if port is None else y[port]
    return {"y": y}
