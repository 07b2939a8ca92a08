from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import reducing


def keep_nan(original: Callable[..., tf.Tensor], logits: tf.Tensor) -> tf.Tensor:
    """A row now gives NaN if it has a NaN, or if its highest score is infinite."""
    return reducing.marking_undefined_rows(original(), logits)
