from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.engines.tf_parts import traced


def build(
    a: tf.Tensor, b: tf.Tensor, body: str = "join", op: str = "StatefulPartitionedCall"
) -> dict[str, tf.Tensor]:
    spec = tf.TensorSpec(a.shape.rank and [None] * a.shape.rank, a.dtype)

    def caller(function: Callable[..., Any]) -> Callable[..., Any]:
        called = traced(function, spec, spec)
        return lambda *args: getattr(tf.raw_ops, op)(args=args, Tout=[a.dtype] * 2, f=called)

    def join(a: tf.Tensor, b: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        return tf.concat([a, b], 0), tf.concat([b, b, a], 0)

    def six_tensors(a: tf.Tensor, b: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        called = traced(lambda *parts: [tf.concat([p, p[:1]], 0) for p in parts[::-1]], *[spec] * 6)
        given = [a, b, a[:1], b[:1], *join(a, b)]
        parts = getattr(tf.raw_ops, op)(args=given, Tout=[a.dtype] * 6, f=called)
        return tf.concat(parts[:3], 0), tf.concat(parts[3:], 0)

    bodies: dict[str, Callable[..., Any]] = {
        "join": join,
        "twice": join,
        "nested": lambda a, b: caller(join)(b, a)[::-1],
        "six_tensors": six_tensors,
        "passed_on": lambda a, b: (b, tf.concat([a, b], 0)),
        "repeated": lambda a, b: (tf.concat([a, b], 0),) * 2,
        "unused": lambda a, b: join(b, tf.concat([b, b], 0)),
    }
    call = caller(bodies[body])
    first, second = call(*call(a, b)) if body == "twice" else call(a, b)  # with other shapes
    return {"first": first, "second": second}
