from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

from common.repairs.parts import can_be_fenced, fence, require
from common.repairs.parts.loops import with_fenced_results
from common.repairs.parts.sizes import zeros


def copy_results(
    original: Callable[..., Any],
    input: Sequence[tf.Tensor],
    body: Any,
    output_shapes: Sequence[Any],
) -> Any:
    """The body now hands back a copy of each tensor."""
    return original(body=with_fenced_results(body, input, output_shapes))


def read_every_result(original: Callable[..., Any]) -> list[tf.Tensor]:
    """Its other results now depend on the size of each that may grow, so that those are read."""
    results = tf.nest.flatten(original())
    growing = [x for x in results if can_be_fenced(x) and not x.shape.is_fully_defined()]
    require(growing)
    never = fence(tf.add_n([tf.size(x) for x in growing])) < 0
    return [tf.where(never, zeros([], x.dtype), x) if can_be_fenced(x) else x for x in results]
