from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import sizes


def blank_result(original: Callable[..., tf.Tensor]) -> tf.Tensor:
    """Replaced by its empty result, since the graph declares that there is nothing to pool."""
    return sizes.blank(original())
