"""Changes what a loop's body hands back."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from common.repairs.parts import can_be_fenced, fence, require


def with_fenced_results(body: Any, carried: Sequence[tf.Tensor], shapes: Sequence[Any]) -> Any:
    """A loop's body that calls the given one, and hands back a copy of each tensor."""
    types = [tensor.dtype for tensor in carried]

    def fenced(*inputs: tf.Tensor) -> list[tf.Tensor]:
        results = tf.raw_ops.StatefulPartitionedCall(args=inputs, Tout=types, f=body)
        for result, like in zip(results, inputs, strict=True):
            result.set_shape(like.shape)
        return list(map(_copy, results, inputs))

    require(len(shapes) == len(carried))
    specs = [tf.TensorSpec(tf.TensorShape(s), t) for s, t in zip(shapes, types, strict=True)]
    fenced.__name__ = f"{body.name}_fenced"
    function = tf.function(fenced, autograph=False).get_concrete_function(*specs)
    function.add_to_graph()
    return function


def _copy(result: tf.Tensor, old: tf.Tensor) -> tf.Tensor:
    """A fence that reads the old value. OpenVINO drops one that the body never reads, although a
    loop of no trips returns it."""
    if not can_be_fenced(result) or result.shape.rank is None:
        return result
    first = tf.cast(tf.reshape(old, [-1])[:1], tf.int32)
    zero = fence(tf.concat([[0], first], 0))[0]
    return tf.roll(result, zero, 0) if result.shape.rank else tf.roll([result], zero, 0)[0]
