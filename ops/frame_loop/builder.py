from typing import Any

import tensorflow as tf

from common.engines.tf_parts import first_generation


@first_generation()
def build(
    a: tf.Tensor, b: tf.Tensor, trips: tf.Tensor, body: str = "rotate"
) -> dict[str, tf.Tensor]:
    """A loop of TensorFlow 1. `trips` and the first b enter its frame as invariants."""

    def loop(step: Any, *carried: tf.Tensor) -> Any:
        growing = tf.TensorShape([None]).concatenate(a.shape[1:]) if a.shape.rank else a.shape
        shapes = [tf.TensorShape([]), *[growing if body == "grow" else a.shape] * 2]
        return tf.while_loop(
            lambda count, *_: count < trips,
            lambda count, x, y: (count + 1, *step(count, x, y)),
            (tf.constant(0), *carried),
            tuple(shapes),
        )

    def shift(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
        return tf.concat([x[1:], y[:1]], 0)

    def rotate(count: tf.Tensor, x: tf.Tensor, y: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        return shift(x, y), shift(y, x)

    bodies = {
        "rotate": rotate,
        "swap": lambda count, x, y: (y, x),
        "invariant": lambda count, x, y: (shift(x, b), y),
        "indexed": lambda count, x, y: (shift(x, tf.stack([b[count]])), y),
        "grow": lambda count, x, y: (tf.concat([x, b], 0), y),
        "branch": lambda count, x, y: tf.cond(count < 1, lambda: (x, y), lambda: rotate(0, x, y)),
        "nested": lambda count, x, y: loop(rotate, x, y)[1:],
    }
    return dict(zip(("count", "last_a", "last_b"), loop(bodies[body], a, b), strict=True))
