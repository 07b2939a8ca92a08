from collections.abc import Callable
from typing import Any

import tensorflow as tf

# Each takes the two carried tensors. The first four only move data, so any type can go through.
BODIES: dict[str, Callable[[tf.Tensor, tf.Tensor], tuple[tf.Tensor, tf.Tensor]]] = {
    "shift": lambda a, b: (tf.concat([a[1:], b[:1]], 0), tf.concat([b[1:], a[:1]], 0)),
    "swap": lambda a, b: (b, a),
    "copy": lambda a, b: (b, b),
    "grow": lambda a, b: (tf.concat([a, b[:1]], 0), b),
    "fibonacci": lambda a, b: (b, a + b),
    "mirrored": lambda a, b: (a + b, a),
    "butterfly": lambda a, b: (a + b, a - b),
}


def build(
    a: tf.Tensor, b: tf.Tensor, start: tf.Tensor, limit: tf.Tensor, body: str = "shift",
    op: str = "While",
) -> dict[str, tf.Tensor]:  # fmt: skip
    # tf.while_loop puts a trip counter and a most trips first, and Model Optimizer counts on them.
    carried = [tf.constant(0), tf.constant(-1), start, limit, a, b]
    shapes = [tensor.shape for tensor in carried]
    if body == "grow" and a.shape.rank:
        shapes[-2] = tf.TensorShape([None, *a.shape[1:]])
    specs = [tf.TensorSpec(s, tensor.dtype) for s, tensor in zip(shapes, carried, strict=True)]

    def traced(function: Callable[..., Any]) -> Any:
        concrete = tf.function(function, autograph=False).get_concrete_function(*specs)
        concrete.add_to_graph()
        return concrete

    def step(trip: Any, most: Any, count: Any, limit: Any, a: Any, b: Any) -> tuple[Any, ...]:
        return trip + 1, most, count + 1, limit, *BODIES[body](a, b)

    cond = traced(lambda trip, most, count, limit, a, b: count < limit)
    loop = getattr(tf.raw_ops, op)
    *_, count, _, a, b = loop(input=carried, cond=cond, body=traced(step), output_shapes=shapes)
    return {"count": count, "last_a": a, "last_b": b}
