from typing import Any

import tensorflow as tf

from common.engines.tf_parts import after, for_each


def build(
    x: tf.Tensor, change: tf.Tensor, use: str = "add", direct: bool = False
) -> dict[str, tf.Tensor]:
    """A variable is set to x, read, changed and read. Unless `direct`, ops make the values."""
    raw = tf.raw_ops
    start, step = (x, change) if direct else (tf.expand_dims(x, 0), tf.expand_dims(change, 0))

    def declare(name: str) -> tf.Tensor:
        return raw.VarHandleOp(dtype=x.dtype, shape=start.shape, shared_name=name)

    def assign(resource: tf.Tensor, value: tf.Tensor) -> Any:
        return raw.AssignVariableOp(resource=resource, value=value)

    def read(earlier: Any, resource: tf.Tensor) -> tf.Tensor:
        return after(earlier, raw.ReadVariableOp, resource=resource, dtype=x.dtype)

    def add() -> Any:
        return raw.AssignAddVariableOp(resource=variable, value=step)

    def swap() -> Any:
        other = declare("other")
        theirs = read(assign(other, step), other)
        return tf.group(assign(variable, theirs), after(theirs, assign, resource=other, value=old))

    def add_one(count: tf.Tensor) -> tf.Tensor:
        return after(add(), tf.add, x=count, y=1)

    variable = declare("variable")
    if use in ("set", "unset"):
        earlier = assign(variable, start) if use == "set" else start
        return {"new": tf.expand_dims(after(earlier, raw.VarIsInitializedOp, resource=variable), 0)}
    old = read(assign(variable, start), variable)
    uses = {
        "add": add,
        "sub": lambda: raw.AssignSubVariableOp(resource=variable, value=step),
        "twice": lambda: after(add(), add),
        "at_once": lambda: tf.group(add(), add()),  # in either order
        "overwrite": lambda: assign(variable, step),
        "swap": swap,
        "second_handle": lambda: assign(declare("variable"), step),
        "in_call": lambda: tf.function(add_one, autograph=False)(tf.rank(x)),
        "in_branch": lambda: tf.cond(tf.size(x) >= 0, lambda: add_one(0), lambda: 0),
        "in_loop": lambda: for_each(5, lambda _, count: add_one(count), 0),
    }
    new = read(after(old, uses[use]), variable)
    return {"old": tf.expand_dims(old, 0), "new": tf.expand_dims(new, 0)}
