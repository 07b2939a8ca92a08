import tensorflow as tf

from common.engines.tf_parts import after


def build(
    x: tf.Tensor, change: tf.Tensor, use: str = "add", op: str = "VariableV2", direct: bool = False,
    validate_shape: bool = False,
) -> dict[str, tf.Tensor]:  # fmt: skip
    """A variable is set to x and then changed. Unless `direct`, another op makes each value."""
    raw = tf.raw_ops

    def made(value: tf.Tensor) -> tf.Tensor:
        return value if direct else tf.expand_dims(value, 0)

    def assign(ref: tf.Tensor, value: tf.Tensor) -> tf.Tensor:
        return raw.Assign(ref=ref, value=value, validate_shape=validate_shape)

    def declare() -> tf.Tensor:
        shape = start.shape if start.shape.is_fully_defined() else None  # all sizes, or no rank
        return getattr(raw, op)(shape=shape, dtype=x.dtype)

    start = made(x)
    variable = declare()
    if use == "unset":
        return {"y": tf.expand_dims(raw.IsVariableInitialized(ref=variable), 0)}
    held = assign(variable, start)
    uses = {
        "add": lambda: raw.AssignAdd(ref=held, value=made(change)),
        "sub": lambda: raw.AssignSub(ref=held, value=made(change)),
        "chain": lambda: raw.AssignAdd(
            ref=raw.AssignAdd(ref=held, value=made(change)), value=start
        ),
        "overwrite": lambda: assign(held, made(change)),
        "grow": lambda: assign(held, tf.concat([start, made(change)], 0)),
        "copy": lambda: assign(declare(), held),
        "read": lambda: held,
        # These two go back to the variable, and so rest on the order alone.
        "reread": lambda: after(
            raw.AssignSub(ref=held, value=made(change)), tf.identity, input=variable
        ),
        "set": lambda: after(held, raw.IsVariableInitialized, ref=variable),
    }
    return {"y": tf.expand_dims(uses[use](), 0)}
