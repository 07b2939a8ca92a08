import tensorflow as tf

from common.engines.tf_parts import after


def build(
    x: tf.Tensor, row: list[int], op: str = "QueueDequeueUpToV2", short: bool = False,
    numberings: int = 1,
) -> dict[str, tf.Tensor]:  # fmt: skip
    """The rows of x go through a queue with their numbers. A `short` one has less than is asked."""
    version, types = "V2" * op.endswith("V2"), [x.dtype, *[tf.int32] * numberings]
    shapes = [row, *[[]] * numberings]
    queue = getattr(tf.raw_ops, f"FIFOQueue{version}")(component_types=types, shapes=shapes)
    count = tf.shape(x)[0] if x.shape[0] is None else x.shape[0]
    single = op.removesuffix("V2") == "QueueDequeue"
    rows = [x[:1], [0]] if single else [x, tf.range(count)]  # nothing is left for the next run
    rows += [tf.add(rows[1], 10 * more) for more in range(1, numberings)]
    filled = getattr(tf.raw_ops, f"QueueEnqueueMany{version}")(handle=queue, components=rows)
    if short:
        filled = after(filled, getattr(tf.raw_ops, f"QueueClose{version}"), handle=queue)
    asked = {} if single else {"n": count + short}
    parts = after(filled, getattr(tf.raw_ops, op), handle=queue, component_types=types, **asked)
    y, *numbers = (tf.expand_dims(part, 0) for part in parts)
    return {"y": y, "numbers": tf.concat(numbers, 0) if numberings > 1 else numbers[0]}
