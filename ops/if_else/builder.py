import math
from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

Branch = Callable[[tf.Tensor, tf.Tensor], tuple[tf.Tensor, tf.Tensor]]

# What `then` and `else` make of the two inputs. They only move data, so every type can go through.
BRANCHES: dict[str, tuple[Branch, Branch]] = {
    "join": (lambda a, b: (tf.concat([a, b], 0), b), lambda a, b: (tf.concat([b, a], 0), a)),
    "swap": (lambda a, b: (a, b), lambda a, b: (b, a)),
    "one_input": (lambda a, b: (a, a), lambda a, b: (b, b)),
    "sizes": (lambda a, b: (a[:1], b), lambda a, b: (a, tf.concat([b, a], 0))),
    "ranks": (lambda a, b: (tf.expand_dims(a, 0), b), lambda a, b: (b, a)),
    "constant": (
        lambda a, b: (b, a),
        lambda a, b: (_constant([2] * (a.shape.rank or 1), a.dtype), b),
    ),
}


def _constant(shape: list[int], dtype: tf.DType) -> tf.Tensor:
    if dtype == tf.string:
        return tf.constant([str(n) for n in range(math.prod(shape))], shape=shape)
    return tf.ones(shape, dtype)


def _doubled(parts: Sequence[tf.Tensor]) -> list[tf.Tensor]:
    return [tf.concat([part, part], 0) for part in parts]


def build(
    a: tf.Tensor, b: tf.Tensor, cond: tf.Tensor, inner_cond: tf.Tensor | None = None,
    branches: str = "join", op: str = "If", followed: bool = False,
) -> dict[str, tf.Tensor]:  # fmt: skip
    def choose(cond: tf.Tensor, inputs: list[tf.Tensor], *both: Callable[..., Any]) -> Any:
        specs = [tf.TensorSpec(tensor.shape, tensor.dtype) for tensor in inputs]
        then, other = (tf.function(f, autograph=False).get_concrete_function(*specs) for f in both)
        then.add_to_graph()
        other.add_to_graph()
        shapes = [
            one.most_specific_compatible_shape(two)
            for one, two in zip(then.output_shapes, other.output_shapes, strict=True)
        ]
        return getattr(tf.raw_ops, op)(
            cond=cond, input=inputs, Tout=[a.dtype] * len(shapes), then_branch=then,
            else_branch=other, output_shapes=shapes,
        )  # fmt: skip

    if branches == "six_tensors":
        given = [a, b, a[:1], b[:1], a[1:], b[1:]]
        parts = choose(cond, given, lambda *p: _doubled(p[::-1]), lambda *p: _doubled(p))
        first, second = tf.concat(parts[:3], 0), tf.concat(parts[3:], 0)
    elif inner_cond is None:
        first, second = choose(cond, [a, b], *BRANCHES[branches])
    else:
        first, second = choose(
            cond,
            [inner_cond, a, b],
            lambda inner, a, b: tuple(choose(inner, [a, b], *BRANCHES[branches])),
            lambda inner, a, b: (b, b),
        )
    if followed:
        first, second = tf.expand_dims(first, 0), tf.expand_dims(second, 0)
    return {"first": first, "second": second}
